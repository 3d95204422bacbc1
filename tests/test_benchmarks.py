import subprocess
import sys
from pathlib import Path


def test_the_benchmark_starts_and_writes_its_table_and_plot(tmp_path):
    command = [sys.executable, "-m", "benchmarks", "--smoke", "--suite", "shapes", "--output", tmp_path]
    subprocess.run(command, cwd=Path(__file__).parent.parent, check=True)
    assert "| NumPy |" in (tmp_path / "benchmarks.md").read_text(encoding="utf-8")
    assert (tmp_path / "benchmarks.png").read_bytes().startswith(b"\x89PNG")

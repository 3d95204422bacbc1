"""Reading a CSV into typed columns, beside pandas.read_csv."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.cases import Case, Contender

TITLE = "Reading a CSV"
INSPECT = (
    "import sys; from shallownets.datasets.csv import options, table;"
    "table.inspect(sys.argv[1], options.CsvOptions(target='c0'))"
)


def write(path, rows, shape):
    """A table of 50 columns."""
    import pyarrow as pa
    from pyarrow import csv

    rng = np.random.default_rng(0)
    columns = [rng.normal(50, 20, rows).round(3) for _ in range(50)]
    if shape == "whole numbers":
        columns = [rng.integers(0, 1000, rows) for _ in range(50)]
    elif shape == "mixed":
        columns[30:] = [
            *(pa.array(rng.integers(0, 1000, rows), mask=rng.random(rows) < 0.1) for _ in range(8)),
            *(rng.choice(["red", "green", "dark blue", "other"], rows) for _ in range(9)),
            np.arange(rows),
            [f"Name {row}" for row in range(rows)],
            np.datetime64("2020-01-01", "s") + rng.integers(0, 10**8, rows),
        ]
    csv.write_csv(pa.table(columns, [f"c{place}" for place in range(50)]), path)
    if shape == "decimal commas":
        path.write_bytes(path.read_bytes().translate(bytes.maketrans(b",.", b";,")))


def with_cpu_time(read):
    def run(repeat):
        began = time.process_time()
        read()
        return {"CPU seconds": time.process_time() - began}

    return run


def ours(path):
    from shallownets.datasets.csv.options import CsvOptions
    from shallownets.datasets.csv.table import read_table

    return with_cpu_time(lambda: read_table(path, CsvOptions(target="c0", task="regression")))


def theirs(path, shape):
    import pandas as pd
    import pyarrow as pa

    if "max_threads" in dir(pd.options.mode):  # pandas 3.1 has threads too, and ignores OMP_NUM_THREADS
        pd.options.mode.max_threads = pa.cpu_count()
    keys = {"sep": ";", "decimal": ","} if shape == "decimal commas" else {}
    return with_cpu_time(lambda: pd.read_csv(path, **keys))


def inspect(path):
    def run(repeat):
        subprocess.run([sys.executable, "-c", INSPECT, path], check=True)

    return run


def cases(smoke):
    rows = 1000 if smoke else 500_000
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for shape in ["mixed"] if smoke else ["decimals", "whole numbers", "decimal commas", "mixed"]:
            write(path, rows, shape)
            sides = [
                Contender("`read_table`", ours, {"path": str(path)}),
                Contender("`pandas.read_csv`", theirs, {"path": str(path), "shape": shape}),
            ]
            yield Case(f"{rows:,} × 50, {shape}", sides, threads=(1, 2))
        write(path, 1000 if smoke else 20_000, "mixed")
        sides = [Contender("ours", inspect, {"path": str(path)})]
        yield Case("`inspect` in a new process, 20,000 × 50", sides, plotted=False)

"""The committed results are whole, and the README repeats them faithfully."""

import json
import re

import pandas as pd

from harness import ROOT, study_of
from shallownets.study.verify import Results, verify

REFERENCE = ROOT / "reports/reference"
README = (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_reference_is_one_whole_run_of_the_default_config_within_3_mb():
    results, study = Results(REFERENCE), study_of({})
    assert results.config.portable() == study.config.portable()
    assert verify(results, results, study.checks, study.config.verify).differences == []
    assert all(
        (REFERENCE / name).exists()
        for name in json.loads((REFERENCE / "provenance.json").read_bytes())["files"]
    )
    assert sum(path.stat().st_size for path in REFERENCE.rglob("*.*")) < 3e6


def test_the_readme_gives_the_reference_s_verdicts_and_findings():
    shown = re.findall(r"^\| ([AB]\d) \|[^|]+\| \**([a-z ]+?)\** \| ([^|]+) \|", README, re.MULTILINE)
    claims = pd.read_csv(REFERENCE / "claims.csv")[["id", "verdict", "finding"]]
    assert shown == list(claims.itertuples(index=False, name=None))


def test_the_readme_gives_the_reference_s_accuracies():
    for algorithm, rows in pd.read_csv(REFERENCE / "tables/table3.csv").groupby("algorithm"):
        cells = [f"{100 * row.test_mean:.1f} ± {100 * row.test_sd:.1f}" for row in rows.itertuples()]
        assert f"| {algorithm.upper()} | {' | '.join(cells)} |" in README

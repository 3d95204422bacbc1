"""The committed results are whole, and the README repeats them faithfully."""

import json
import re

import pandas as pd

from harness import ROOT, study_of
from shallownets.study.published import PublishedFiles
from shallownets.study.verify import verify

REFERENCE = ROOT / "reports/reference"
README = (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_reference_is_one_whole_run_of_the_default_config_within_4_mb():
    results, study = PublishedFiles(REFERENCE), study_of({})
    assert results.config.portable() == study.config.portable()
    assert verify(results, results, study.checks, study.config.verify).differences == []
    assert all(
        (REFERENCE / name).exists()
        for name in json.loads((REFERENCE / "provenance.json").read_bytes())["files"]
    )
    assert sum(path.stat().st_size for path in REFERENCE.rglob("*.*")) < 4e6


def test_the_readme_gives_the_reference_s_verdicts_and_findings():
    rows = [line[2:-2].split(" | ") for line in README.splitlines() if re.match(r"\| [AB]\d+ \|", line)]
    shown = {key: (verdict.strip("*"), *rest) for key, _, verdict, *rest in rows}
    fresh = pd.read_csv(ROOT / "docs/fresh-seeds/claims.csv").set_index("id")["verdict"]
    assert shown == {
        claim.id: (
            claim.verdict,
            f"{claim.readings_supporting} of {claim.readings}" if claim.readings else "–",
            "same" if fresh[claim.id] == claim.verdict else fresh[claim.id],
            claim.finding,
        )
        for claim in pd.read_csv(REFERENCE / "claims.csv").itertuples()
    }


def test_the_readme_gives_the_reference_s_accuracies():
    for algorithm, rows in pd.read_csv(REFERENCE / "tables/table3.csv").groupby("algorithm"):
        cells = [f"{100 * row.test_mean:.1f} ± {100 * row.test_sd:.1f}" for row in rows.itertuples()]
        assert f"| {algorithm.upper()} | {' | '.join(cells)} |" in README

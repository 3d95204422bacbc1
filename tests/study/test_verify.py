"""`verify` on a user's study, whose jobs are carried out in this process, against an edited copy of it."""

import json
import re
import shutil
from contextlib import chdir

import pandas as pd
import pytest

from harness import CELLAR, TINY, study_of, wine
from shallownets.experiments.supervised.sample import data_for_seed
from shallownets.jobs.__main__ import carry_out
from shallownets.study.config import merged
from shallownets.study.published import KEYS, PublishedFiles
from shallownets.study.study import upstream
from shallownets.study.verify import verify


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("verify")
    wine().assign(acidity=lambda rows: rows["acidity"] + rows["sugar"]).to_csv(
        folder / "wine.csv", index=False
    )
    own = CELLAR | {
        "algorithms": ["elm", "cg"],
        "metrics": ["accuracy", "roc_auc"],
        "sensitivity": {"ridge": [3]},
    }
    config = {"include": ["wine"], "experiments": {"wine": own}}
    # The hypothesis has the id of a claim about time, which must not exempt it.
    study = study_of(
        merged(TINY, config | {"hypotheses": [{"id": "B4", "better": "cg", "than": "elm"}]}), folder
    )
    jobs = upstream(job for job in study.outputs.values() if job.outputs[0].endswith((".csv", ".yaml")))
    data_for_seed.cache_clear()
    with chdir(folder):
        for job in sorted(jobs, key=lambda job: (job.rule in study.outputs, bool(job.kind))):
            carry_out(job.spec, folder / job.receipt)
    return study, folder / study.folder


@pytest.fixture
def kept(made, tmp_path):
    return shutil.copytree(made[1], tmp_path / "kept")


def outcome(made, kept):
    study, folder = made
    return verify(PublishedFiles(folder), PublishedFiles(kept), study.checks, study.config.verify)


def edit(path, column, change):
    table = pd.read_csv(path)
    table.assign(**{column: change(table[column])}).to_csv(path, index=False)


def test_every_published_file_agrees_or_is_listed(made, kept):
    found = outcome(made, kept)
    assert found.differences == []
    for name in PublishedFiles(kept).files:
        pattern = re.sub(r"/.*\.", "/*.", name)
        assert name in found.agreed if name.endswith(".csv") else pattern in found.skipped[-1]


@pytest.mark.parametrize(
    ("file", "column", "change"),
    [
        ("hypotheses.csv", "verdict", lambda old: "supported"),
        ("hypotheses.csv", "verdict", lambda old: "not tested"),
        ("hypotheses.csv", "effect", lambda old: old + 0.001),
        ("hypothesis_comparisons.csv", "low", lambda old: old + 0.001),
        ("tables/wine.csv", "roc_auc_mean", lambda old: old - 0.001),
        ("tables/wine.csv", "test_sd", lambda old: old + 0.001),
        ("tables/summary.csv", "mean_rank", lambda old: old + 1),
        ("runs.csv", "test_roc_auc", lambda old: old - 0.001),
    ],
)
def test_an_edited_value_fails_and_is_named(made, kept, file, column, change):
    edit(kept / file, column, change)
    lines = outcome(made, kept).differences
    assert any(file in line and column.removeprefix("test_") in line for line in lines)


@pytest.mark.parametrize(("shift", "passes"), [(0.001, True), (0.02, False)])
def test_a_metric_that_moved_in_every_run_is_held_to_the_tolerance(made, kept, shift, passes):
    edit(kept / "runs.csv", "test_roc_auc", lambda old: old - shift)
    edit(kept / "tables/wine.csv", "roc_auc_mean", lambda old: old - shift)
    edit(kept / "hypotheses.csv", "effect", lambda old: old + 0.001)
    found = outcome(made, kept)
    assert (not found.differences) == passes
    assert "hypotheses.csv: of 1 row, these differ and have no tolerance: effect in 1" in found.skipped
    edit(kept / "hypotheses.csv", "verdict", lambda old: "supported")
    assert any("verdict of ('B4',)" in line for line in outcome(made, kept).differences)


def test_no_change_to_any_column_of_any_file_goes_unsaid(made, kept):
    for name in [name for name in PublishedFiles(kept).files if name.endswith(".csv")]:
        original, table = (kept / name).read_bytes(), pd.read_csv(kept / name)
        numbers = [
            column
            for column in table.select_dtypes("float")
            if not re.search("seconds|holm", column) and column not in KEYS
        ]
        table.assign(**table[numbers].fillna(0) + 0.5).to_csv(kept / name, index=False)
        said = " ".join(
            line for line in str(outcome(made, kept)).splitlines() if name in line and "Agrees" not in line
        )
        assert [column for column in numbers if column not in said] == []
        (kept / name).write_bytes(original)


def test_a_file_or_column_that_only_the_reference_has_is_listed_and_timings_are_free(made, kept):
    provenance = json.loads((kept / "provenance.json").read_bytes())
    (kept / "provenance.json").write_text(
        json.dumps(provenance | {"files": [*provenance["files"], "new.csv"]})
    )
    pd.read_csv(kept / "runs.csv").assign(more=1, seconds=9).to_csv(kept / "runs.csv", index=False)
    found = outcome(made, kept)
    assert found.differences == []
    assert {"new.csv: only one side has it", "runs.csv: more, which only one side has"} <= set(found.skipped)


def test_other_seeds_leave_nothing_to_compare(made, kept):
    config = kept / "config.yaml"
    config.write_text(config.read_text().replace("first_seed: 0", "first_seed: 7"))
    assert outcome(made, kept).differences == ["nothing could be compared with the reference"]

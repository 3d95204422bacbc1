import sys

import pytest

from harness import TINY, study_of
from shallownets import read_runs
from shallownets.experiments.supervised.sample import data_for_seed
from shallownets.jobs.__main__ import carry_out
from shallownets.study.config import merged


@pytest.fixture
def train(tmp_path, monkeypatch):
    """Carries out a config's training jobs in this process. `lab` is the text of lab.py."""
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def in_folder(name, config, lab="", **tables):
        (folder := tmp_path / name).mkdir()
        monkeypatch.chdir(folder)
        data_for_seed.cache_clear()
        sys.modules.pop("lab", None)
        (folder / "lab.py").write_text(lab)
        for file, table in tables.items():
            table.to_csv(f"{file}.csv", index=False)
        study = in_folder.study = study_of(merged(TINY, config), folder)
        for job in sorted(study.jobs.values(), key=lambda job: (bool(job.kind), job.kind != "step_search")):
            if job.rule not in study.outputs:
                carry_out(job.spec, folder / job.receipt)
        return read_runs(folder / "results")

    yield in_folder
    sys.modules.pop("lab", None)

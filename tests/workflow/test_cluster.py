import os
import re
import subprocess

import pytest

from harness import CELLAR, ROOT, Project, wine

# A SLURM without accounting has no sacct.
POLLING = [
    "--slurm-status-command=squeue",
    "--slurm-no-account",
    "--slurm-init-seconds-before-status-checks=2",
]


@pytest.mark.workflow
@pytest.mark.slurm
def test_slurm_gives_the_scores_of_a_local_run_in_few_submissions(tmp_path):
    local, cluster = (Project(tmp_path / name) for name in ("local", "cluster"))
    for project in (local, cluster):
        project.configure(seeds=2, include=["pisigma", "wine"], experiments={"wine": CELLAR})
        wine().to_csv(project.folder / "wine.csv", index=False)
    targets = ["fig2", "reports/tiny/runs.csv"]
    local.run(*targets)
    # A data set that cannot be read must hold up no other.
    cluster.configure(include=["pisigma", "wine", "bad"], experiments={"bad": CELLAR | {"target": "absent"}})
    output = cluster.run(
        *targets, "--profile", ROOT / "profiles/slurm", "--retries=0", *POLLING, cores=None, succeeds=False
    )
    assert "'absent'" in output
    assert cluster.scores() == local.scores()
    assert (cluster.reports / "figures/fig2.png").exists()
    (log,) = cluster.folder.glob(".snakemake/log/*.log")
    assert 0 < len(re.findall("submitted with SLURM jobid", log.read_text())) < len(local.records()) / 2


@pytest.mark.workflow
@pytest.mark.slurm
@pytest.mark.parametrize(
    ("resource", "message"),
    [("slurm_account=mistyped", "mistyped"), ("slurm_partition=mistyped", "invalid partition")],
)
def test_a_group_that_cannot_be_submitted_ends_the_run_with_the_reason(
    tmp_path, monkeypatch, resource, message
):
    # The throwaway SLURM has no accounting, so this stands in for its list of accounts.
    (tmp_path / "sacctmgr").write_text("#!/bin/sh\necho physics\n")
    (tmp_path / "sacctmgr").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    profile = ["--profile", ROOT / "profiles/slurm", "--retries=0", "--default-resources", resource]
    project = Project(tmp_path).configure(seeds=1)
    output = project.run("fig2", *profile, *POLLING, cores=None, succeeds=False, timeout=120)
    assert message in output.partition("\nError: ")[2]
    assert output.count("\nError: ") == 1
    assert len(output) < 2000


def test_the_throwaway_slurm_leaves_an_existing_configuration_alone(tmp_path):
    configuration = tmp_path / "slurm.conf"
    configuration.write_text("ClusterName=precious\n")
    environment = os.environ | {"SLURM_CONF": str(configuration)}
    command = [ROOT / ".ci/with-slurm", "touch", tmp_path / "ran"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "Nothing was touched" in result.stderr
    assert configuration.read_text() == "ClusterName=precious\n"
    assert not (tmp_path / "ran").exists()

"""The `shallownets` command, from this checkout and from fresh installations."""

import os
import subprocess
import sys
import venv

import pandas as pd
import pytest
from snakemake.cli import get_argument_parser

from harness import ROOT
from shallownets.cli import snakemake_arguments


def call(*command, cwd=None):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, (result.stdout + result.stderr)[-6000:]
    return result.stdout


@pytest.mark.parametrize(
    ("given", "files"),
    [
        (["fig1", "--cores", "2"], ["quick.yaml"]),
        (["fig1", "--configfile", "mine.yaml", "-c2"], ["quick.yaml", "mine.yaml"]),
        (["fig1", "--configfile=mine.yaml"], ["quick.yaml", "mine.yaml"]),
    ],
)
def test_quick_lies_under_the_user_s_config_and_swallows_no_target(given, files):
    parsed = get_argument_parser().parse_args(snakemake_arguments(given, quick=True))
    assert [str(file).rpartition("/")[2] for file in parsed.configfile] == files
    assert parsed.targets == ["fig1"]


def test_the_command_imports_nothing_heavy():
    code = "import sys, shallownets.cli; print({'numpy', 'snakemake', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.installation
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_runs_the_main_job_in_an_empty_folder(tmp_path, source):
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        call(
            sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}", cwd=ROOT
        )
        (package,) = tmp_path.glob("*.whl")
    venv.create(tmp_path / "my env", with_pip=True)
    call(tmp_path / "my env/bin/python", "-m", "pip", "install", "--quiet", package)
    command, work = tmp_path / "my env/bin/shallownets", tmp_path / "empty"
    work.mkdir()
    assert call(command, "--version").startswith("shallownets 0.")
    call(command, "reproduce", "--quick", "--cores", "2", "--config", "seeds=1", cwd=work)
    assert (work / "reports/quick/report.html").exists()
    assert len(pd.read_csv(work / "reports/quick/claims.csv")) == 13
    assert "verify passed" in call(
        command, "reproduce", "--quick", "verify", "-c2", "--config", "seeds=1", cwd=work
    )

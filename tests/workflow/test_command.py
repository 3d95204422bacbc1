"""The `shallownets` command, from this checkout and from fresh installations."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import venv

import jsonschema
import pandas as pd
import pytest
import yaml
from snakemake.cli import get_argument_parser

from harness import ROOT, wine
from shallownets.cli import main, snakemake_arguments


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


def test_planning_a_study_imports_nothing_heavy():
    code = (
        "import pathlib, sys; from shallownets.study import config, console, study;"
        "study.Study(config.resolve({}), pathlib.Path()); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numba", "matplotlib", "pandas", "scipy", "sklearn"}.isdisjoint(loaded)


def test_a_user_s_own_slurm_profile_is_not_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = (
        "from shallownets.cli import main, snakemake_arguments as a; print(a(['--profile=slurm'], False)[-1])"
    )
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path), "HOME": str(tmp_path)}
    command = [sys.executable, "-c", code]
    assert subprocess.check_output(command, env=environment, text=True) == f"{ROOT / 'profiles/slurm'}\n"
    for home in (tmp_path, tmp_path / "Library/Application Support"):
        (home / "snakemake/slurm").mkdir(parents=True)
        (home / "snakemake/slurm/config.yaml").write_text("executor: slurm\n")
    assert subprocess.check_output(command, env=environment, text=True) == "slurm\n"


def shallownets(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["shallownets", *map(str, arguments)])
    main()


def test_inspect_shows_the_columns_and_takes_the_config_s_lines(tmp_path, monkeypatch, capsys):
    wine().to_csv(file := tmp_path / "wine.csv", index=False)
    shallownets(monkeypatch, "inspect", file, "--target", "quality", "--set", "drop: [sugar]")
    output = capsys.readouterr().out
    assert "rosé" in output
    assert any("sugar" in line and "left out" in line for line in output.splitlines())
    with pytest.raises(SystemExit, match="Did you mean 'quality'"):
        shallownets(monkeypatch, "inspect", file, "--target", "qualty")


def test_the_schema_passes_our_configs_and_no_misspelt_key(monkeypatch, capsys):
    shallownets(monkeypatch, "schema")
    schema = json.loads(capsys.readouterr().out)
    for file in ("config/config.yaml", "config/quick.yaml", "examples/study.yaml"):
        jsonschema.validate(yaml.safe_load((ROOT / file).read_bytes()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"experiments": {"mine": {"rigde": 1}}}, schema)


def installed(folder, *packages):
    venv.create(folder / "my env", with_pip=True)
    call(folder / "my env/bin/python", "-m", "pip", "install", "--quiet", *packages)
    return folder / "my env/bin"


def wheel(folder):
    call(sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={folder}", cwd=ROOT)
    return next(folder.glob("*.whl"))


@pytest.mark.workflow
@pytest.mark.installation
def test_a_git_install_at_the_lowest_declared_versions_runs_the_main_job_in_an_empty_folder(tmp_path):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    lowest = [each.partition(",")[0].replace(">=", "==") for each in declared]
    command, work = installed(tmp_path, f"git+{ROOT.as_uri()}", *lowest) / "shallownets", tmp_path / "empty"
    work.mkdir()
    assert call(command, "--version").startswith("shallownets 0.")
    wine().to_csv(work / "wine.csv", index=False)
    own = {
        "csv": "wine.csv",
        "target": "quality",
        "task": "classification",
        "metrics": ["roc_auc"],
        "folds": 2,
    }
    config = [
        "--config",
        "seeds=1",
        "include=[pisigma, sinc, digits, wine]",
        f"experiments={json.dumps({'wine': own})}",
    ]
    call(command, "reproduce", "--quick", "--cores", "2", *config, cwd=work)
    assert (work / "reports/quick/report.html").exists()
    assert len(pd.read_csv(work / "reports/quick/claims.csv")) == 17
    assert pd.read_csv(work / "reports/quick/tables/wine.csv")["roc_auc_mean"].min() > 0.8
    assert "verify passed" in call(command, "reproduce", "--quick", "verify", "-c2", *config, cwd=work)


@pytest.mark.workflow
@pytest.mark.installation
def test_the_example_runs_from_the_wheel_outside_the_checkout(tmp_path):
    scripts, work = (
        installed(tmp_path, wheel(tmp_path)),
        shutil.copytree(ROOT / "examples", tmp_path / "my lab"),
    )
    call(scripts / "python", "make_data.py", cwd=work)
    call(scripts / "shallownets", "reproduce", "--cores", "2", "--configfile", "study.yaml", cwd=work)
    assert list(pd.read_csv(work / "reports/mine/hypotheses.csv")["id"]) == ["H1", "H2"]
    assert "Nesterov" in (work / "reports/mine/tables/summary.tex").read_text()
    wine_scores = pd.read_csv(work / "reports/mine/tables/wine.csv").set_index("algorithm")["test_mean"]
    assert wine_scores[["nag", "elastic (mix=0.2)"]].min() > 0.85

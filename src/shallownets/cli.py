"""The `shallownets` command."""

import argparse
import json
import os
import sys
from pathlib import Path

from shallownets.common.errors import InputError
from shallownets.common.files import WORKFLOW_ROOT


def _is_users_profile(name: str) -> bool:
    from snakemake.cli import get_profile_dir

    return get_profile_dir(name) is not None


def snakemake_arguments(given: list[str], quick: bool) -> list[str]:
    """The user's arguments, pointed at the packaged workflow."""
    split = ("--configfile", "--profile")
    arguments = [
        part for each in given for part in (each.split("=", 1) if each.startswith(split) else [each])
    ]
    if quick:
        # Snakemake keeps only the last --configfile, but merges all the files that follow it.
        places = [i for i, each in enumerate(arguments) if each in ("--configfile", "--configfiles")]
        offline = str(WORKFLOW_ROOT / "config" / "quick.yaml")
        if places:
            arguments.insert(places[-1] + 1, offline)
        else:  # The second ends the list of files, so that a target is not taken for one.
            arguments[:0] = [f"--configfile={offline}", "--keep-going"]
    for i, each in enumerate(arguments[:-1]):
        packaged = WORKFLOW_ROOT / "profiles" / arguments[i + 1].removeprefix("profiles/")
        if each == "--profile" and packaged.is_dir() and not _is_users_profile(arguments[i + 1]):
            arguments[i + 1] = str(packaged)
    return ["--snakefile", str(WORKFLOW_ROOT / "Snakefile"), *arguments]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="shallownets", description="Reproduce two papers on shallow networks, or test your own method."
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(dest="command")
    reproduce = commands.add_parser(
        "reproduce",
        allow_abbrev=False,
        usage="%(prog)s [--quick] [TARGET ...] --cores N [Snakemake's arguments]",
        help="run the workflow, writing under the current folder",
        description="Run the workflow, writing under the current folder. The targets are fig1 to fig6, "
        "table1 to table3, claims, hypotheses, sensitivity, report, verify and tidy; with none, everything "
        "is built. Other arguments go to Snakemake, such as --configfile FILE, --config seeds=3, --dry-run "
        "and --profile slurm.",
    )
    reproduce.add_argument(
        "--quick", action="store_true", help="run offline, with digits standing in for MNIST"
    )
    inspect = commands.add_parser("inspect", help="show how a CSV would be read")
    inspect.add_argument("file", type=Path)
    inspect.add_argument("--target", help="the column to predict")
    inspect.add_argument("--task", choices=["classification", "regression"])
    inspect.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="'KEY: VALUE'",
        help="a line as it would stand in the experiment",
    )
    commands.add_parser("schema", help="print the JSON schema of a config")
    return parser


def _inspect(options: argparse.Namespace) -> str:
    import yaml

    from shallownets.common.typed import explained
    from shallownets.datasets.csv.options import CsvOptions
    from shallownets.datasets.csv.table import inspect

    try:
        keys = dict(yaml.safe_load("\n".join(options.set)) or {})
    except (yaml.YAMLError, ValueError, TypeError):
        raise InputError("--set takes a line of YAML, such as 'drop: [name]'.") from None
    with explained():
        return inspect(options.file, CsvOptions(**{"target": options.target, "task": options.task} | keys))


def main() -> None:
    parser = _parser()
    options, others = parser.parse_known_args()
    if options.command == "reproduce":
        os.environ["PWD"] = str(
            Path.cwd()
        )  # which paths in the config are relative to, even with --directory
        os.execv(
            sys.executable, [sys.executable, "-m", "snakemake", *snakemake_arguments(others, options.quick)]
        )
    options = parser.parse_args()
    if options.version:
        from shallownets import __version__

        print(f"shallownets {__version__}")
    elif options.command == "inspect":
        try:
            print(_inspect(options))
        except (InputError, OSError) as error:
            sys.exit(f"Error: {error}")
    elif options.command == "schema":
        from shallownets.study.config import schema

        print(json.dumps(schema(), indent=2))
    else:
        parser.error("give a command, such as: shallownets reproduce --quick --cores 2")

"""The `shallownets` command."""

import argparse
import os
import sys
from pathlib import Path

from shallownets.study.paths import ORIGIN_VARIABLE, WORKFLOW_ROOT


def snakemake_arguments(given: list[str], quick: bool) -> list[str]:
    """The user's arguments, pointed at the packaged workflow."""
    arguments = [
        part for each in given for part in (each.split("=", 1) if each.startswith("--configfile") else [each])
    ]
    if quick:
        # Snakemake keeps only the last --configfile, but merges all the files that follow it.
        places = [i for i, each in enumerate(arguments) if each in ("--configfile", "--configfiles")]
        offline = str(WORKFLOW_ROOT / "config" / "quick.yaml")
        if places:
            arguments.insert(places[-1] + 1, offline)
        else:
            arguments.insert(0, f"--configfile={offline}")
            arguments.insert(
                1, "--keep-going"
            )  # ends the list of files, so that a target is not taken for one
    for i, each in enumerate(arguments[:-1]):
        packaged = WORKFLOW_ROOT / "profiles" / arguments[i + 1].removeprefix("profiles/")
        if each == "--profile" and packaged.is_dir() and not Path(arguments[i + 1]).exists():
            arguments[i + 1] = str(packaged)
    return ["--snakefile", str(WORKFLOW_ROOT / "Snakefile"), *arguments]


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="shallownets", description="Reproduce and check two papers on shallow networks."
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    reproduce = parser.add_subparsers(dest="command").add_parser(
        "reproduce",
        allow_abbrev=False,
        usage="%(prog)s [--quick] [TARGET ...] --cores N [Snakemake's arguments]",
        help="run the workflow, writing under the current folder",
        description="Run the workflow, writing under the current folder. The targets are fig1 to "
        "fig6, table1 to table3, claims, sensitivity, report and verify; with none, everything is built. "
        "Other arguments go to Snakemake, such as --configfile FILE, --config seeds=3, --dry-run and "
        "--profile slurm.",
    )
    reproduce.add_argument(
        "--quick", action="store_true", help="run offline, with digits standing in for MNIST"
    )
    options, others = parser.parse_known_args()
    if options.version:
        from shallownets import __version__

        print(f"shallownets {__version__}")
    elif options.command is None:
        parser.error("give a command, such as: shallownets reproduce --quick --cores 2")
    else:
        os.environ[ORIGIN_VARIABLE] = str(Path.cwd())
        os.execv(
            sys.executable, [sys.executable, "-m", "snakemake", *snakemake_arguments(others, options.quick)]
        )

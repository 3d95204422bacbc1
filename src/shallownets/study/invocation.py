"""What the command line asks of Snakemake, read with Snakemake's own parser."""

import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from snakemake.cli import get_argument_parser

from shallownets.jobs.job import FORCED_VARIABLE, ORIGIN_VARIABLE, STARTED_VARIABLE

# With any of these, Snakemake runs no job.
_ONLY_ASKING = (
    "dryrun lint list_rules list_target_rules print_compilation containerize report reporter "
    "generate_unit_tests dag rulegraph filegraph d3dag unlock cleanup_metadata cleanup_shadow list_changes "
    "list_input_changes list_params_changes list_untracked summary detailed_summary archive "
    "delete_all_output delete_temp_output touch"
)


@dataclass(frozen=True)
class Invocation:
    origin: Path  # where the user ran the command
    is_main: bool  # and not a cluster job that reads the Snakefile again
    is_dry_run: bool
    runs_jobs: bool

    @classmethod
    def read(cls) -> "Invocation":
        """Also leaves in the environment what the jobs must know."""
        is_command = "snakemake" in (Path(sys.argv[0]).name, Path(sys.argv[0]).parent.name)
        options, _ = get_argument_parser().parse_known_args(sys.argv[1:] if is_command else [])
        is_main = str(options.mode) == "default"
        # After --directory, only the shell's PWD still knows where the command ran.
        here = os.environ.get("PWD", ".") if options.directory else "."
        origin = Path(os.environ.setdefault(ORIGIN_VARIABLE, str(Path(here).absolute())))
        if is_main:
            os.environ[STARTED_VARIABLE] = str(time.time_ns())
            os.environ[FORCED_VARIABLE] = "1" if options.force or options.forceall or options.forcerun else ""
        only_asking = any(getattr(options, name, None) for name in _ONLY_ASKING.split())
        return cls(origin, is_main, is_main and options.dryrun, is_main and not only_asking)

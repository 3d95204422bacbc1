"""Every job of one config, and the answers that the rules need about them."""

import os
from pathlib import Path
from typing import Any

import psutil

from shallownets.errors import InputError
from shallownets.study import paths
from shallownets.study.config import Config
from shallownets.study.data_jobs import data_source
from shallownets.study.jobs import Job
from shallownets.study.output_jobs import output_jobs
from shallownets.study.training_jobs import pisigma_jobs, slfn_jobs


def launch_folder(moved: bool) -> Path:
    """Where the user ran the command. After `--directory`, only the shell's PWD still knows."""
    here = os.environ.get("PWD", ".") if moved else "."
    # Cluster jobs read the Snakefile again from elsewhere, and inherit the answer.
    return Path(os.environ.setdefault(paths.ORIGIN_VARIABLE, str(Path(here).absolute())))


class Dag:
    def __init__(self, config: Config, origin: Path) -> None:
        self.config = config
        self.reference = str(origin / (config["verify"]["reference"] or paths.REFERENCE))
        self.folder = paths.REPORTS.format(**config)
        sources = {name: data_source(config, name, origin) for name in config["include"] if name != "pisigma"}
        preparing = list({job.outputs[0]: job for source in sources.values() for job in source.jobs}.values())
        training = list(pisigma_jobs(config)) if "pisigma" in config["include"] else []
        training += [job for name, source in sources.items() for job in slfn_jobs(config, name, source)]
        jobs = [*preparing, *training, *output_jobs(config, preparing, training)]
        self.jobs = {job.outputs[0]: job for job in jobs}

    def check_memory(self) -> None:
        limit = self.config["memory_limit_gb"] or psutil.virtual_memory().total / 1e9
        largest = max(self.jobs.values(), key=lambda job: job.cost.bytes)
        if largest.cost.gigabytes > limit:
            raise InputError(
                f"The job for {largest.outputs[0]} needs about {largest.cost.gigabytes:,.1f} GB of memory, "
                f"and the limit is {limit:,.1f} GB. Lower that experiment's sizes, or set `memory_limit_gb` "
                "if the jobs run on a larger machine."
            )

    def write_plans(self) -> None:
        for job in self.jobs.values():
            job.write_plan()

    def job(self, pattern: str, wildcards: Any) -> Job:
        output = pattern.format(**wildcards)
        if output not in self.jobs:
            raise InputError(f"This config does not make {output}.")
        return self.jobs[output]

    def files(self, *names: str) -> list[str]:
        """The files of the named figures, tables and listings; with no names, of all."""
        jobs = [job for output, job in self.jobs.items() if output.startswith(f"{self.folder}/")]
        chosen = [job for job in jobs if not names or Path(job.outputs[0]).stem in names]
        if not chosen:
            raise InputError(f"{names[0]} needs an experiment or a setting that this config leaves out.")
        return [output for job in chosen for output in job.outputs]

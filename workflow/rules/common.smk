# The study that the config describes, and how a rule looks up its job there.


import json
import sys
from pathlib import Path

from shallownets.errors import InputError
from shallownets.study import paths
from shallownets.study.config import resolve
from shallownets.study.dag import Dag, launch_folder

try:
    study = Dag(
        resolve(config, Path(workflow.basedir, "workflow/schemas/config.schema.yaml")),
        launch_folder(moved=workflow.overwrite_workdir is not None),
    )
    if workflow.is_main_process:
        study.check_memory()
        study.write_plans()
except InputError as error:
    sys.exit(f"Config error: {error}")
except OSError as error:
    sys.exit(f"Error: {error}. Put that right and run again; finished work is kept.")

STEP = "{params.python:q} -m shallownets.steps {input.plan:q} 2> {log:q}"
ENVIRONMENT = "../envs/tools.yaml"


wildcard_constraints:
    name=study.config["name"],
    experiment="(?!pisigma/)[^/]+",
    penalty="(?!sensitivity/|pruning/)[^/]+",
    algorithm="(?!improved/)[^/]+",
    dataset="(?!mnist/)[^/]+",
    listing="|".join(paths.LISTINGS),
    n_hidden=r"\d+",
    seed=r"\d+",


def explained(files):
    """Snakemake would put a traceback around an input function's error."""

    def call(wildcards):
        try:
            return files(wildcards)
        except InputError as error:
            sys.exit(f"Error: {error}")

    return call


def target(*names):
    return explained(lambda wildcards: study.files(*names))


def needs(pattern):
    def files(wildcards):
        job = study.job(pattern, wildcards)
        return {"plan": str(job.plan_file), "upstream": job.upstream}

    return unpack(explained(files))


def log_of(pattern):
    return str(Path("logs", *Path(pattern).with_suffix(".log").parts[1:]))


def memory(pattern):
    return lambda wildcards, attempt: study.job(pattern, wildcards).cost.mem_mb(attempt)


def minutes(pattern):
    return lambda wildcards, attempt: study.job(pattern, wildcards).cost.minutes(attempt)


def caption_of(pattern):
    return lambda wildcards: study.job(pattern, wildcards).settings["caption"]


def group_if_short(pattern):
    return lambda wildcards: "short" if study.job(pattern, wildcards).cost.is_short else None


onstart:
    # Snakemake's limit on submissions leaves a timer running for every finished job, and after a few hundred
    # these take a whole core from the jobs. No option turns it off, and a local run has nothing to limit.
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None
    for problem in paths.PLANS.glob("*.problem"):
        problem.unlink()


onerror:
    for problem in sorted({path.read_text(encoding="utf-8") for path in paths.PLANS.glob("*.problem")}):
        logger.error(f"\nError: {problem}\n")

# The study that the config describes, and how a rule looks up its job there.
#
# Each job has a fingerprint of its settings, its code and its inputs. The fingerprint is in the path of its
# receipt, a small output that lists what the job made. So any change is a missing file, which Snakemake makes.


import gc
import json
import sys
from contextlib import suppress
from pathlib import Path

from shallownets.study import console
from shallownets.study.config import resolve, suites
from shallownets.study.invocation import Invocation, plain_errors
from shallownets.study.study import Study

# Tracing the sources makes many objects and no garbage, and each collection would look at them all.
gc.set_threshold(200_000)
with plain_errors():
    invocation = Invocation(workflow)
with plain_errors("Config error"):
    study = Study(resolve(config), invocation.origin)
    if workflow.is_main_process:
        study.check_memory()

# With `exec`, Snakemake learns which signal ended a job, and no shell is left to print the whole spec.
JOB_COMMAND = (
    "exec {params.python:q} -m shallownets.jobs {params.function:q} {output.receipt:q}"
    " < <(printf %s {params.spec:q}) 2> {log:q}"
)


wildcard_constraints:
    name=study.config.name,
    experiment="[^/]+",
    method="[^/]+",
    dataset="[^/]+",
    batch="[^/]+",
    fingerprint="[0-9a-f]{16}",


def receipt_of(rule_name):
    """The output of a rule that trains, as `jobs.training.training_jobs` names it."""
    return f"results/{{name}}/{{experiment}}/{{method}}/{rule_name}.{{batch}}.{{fingerprint}}.runs"


def log_of(rule_name):
    return f"logs/{{name}}/{{experiment}}/{{method}}/{rule_name}.{{batch}}.{{fingerprint}}.log"


def function_of(job):
    """For a table or a figure, the function that makes it, and not the one that saves it."""
    return study.exhibits[job].call.function if job in study.exhibits else job.function


def start(wildcards):
    """Every rule calls this from an input function, so that stale outputs are cleared whatever the target."""
    with plain_errors():
        invocation.start(study, output_root)
    return []


def job_of(wildcards):
    with plain_errors():
        job = study.job(wildcards.fingerprint)
    start(wildcards)
    return job


def target(name):
    def files(wildcards):
        with plain_errors():
            return study.files(name) + start(wildcards)

    return files


def interpreter(wildcards):
    """From a function, since Snakemake would take braces in a plain string for a wildcard."""
    return sys.executable


def files_of(jobs):
    return [path for job in jobs for path in (job.receipt, *job.outputs)]


def made_by(*rule_names):
    """The outputs of these rules that the job reads."""
    return lambda wildcards: files_of(job for job in job_of(wildcards).needs if job.rule in rule_names)


def batch_of_experiment(wildcards):
    """A cluster gets short jobs in batches, which never mix experiments."""
    job = job_of(wildcards)
    return job.experiment if job.cost.is_short else None


def for_snakemake_report(job):
    """The job's outputs, with the first one captioned for `snakemake --report`."""
    first, *others = job.outputs
    exhibit = study.exhibits.get(job)
    if exhibit and exhibit.caption:
        category, name = f"{exhibit.form.capitalize()}s", exhibit.name
    elif Path(first).name in ("claims.csv", "hypotheses.csv"):
        category, name = "Claims", Path(first).stem
    else:
        return job.outputs
    return [report(first, caption="../report/caption.rst", category=category, labels={"name": name}), *others]


def output_root():
    """Where results/ and reports/ lie, which a `module`'s prefix can move."""
    with suppress(AttributeError, WorkflowError):
        return Path(rules.describe_study.output.receipt.removesuffix(study.outputs["describe_study"].receipt))
    return Path()


def config_as_given(wildcards):
    return json.dumps(config, default=str)

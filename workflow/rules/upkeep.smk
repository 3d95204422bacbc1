# Checking results against the reference, and clearing away what is out of date.


from shallownets.study.sweep import Sweep

COMMAND = (
    "printf %s {params.config:q} | {params.python:q} -m shallownets.study {params.arguments:q} 2> {log:q}"
)


rule verify:
    """Compare this run with the reference results, and fail naming what differs."""
    input:
        target("verify"),
    log:
        f"logs/{study.config.name}/verify.log",
    localrule: True
    params:
        python=sys.executable,
        config=config_as_given,
        arguments=["verify", output_root()],
    shell:
        COMMAND


rule reference:
    """Replace the reference results with this run's."""
    input:
        target("all"),
    log:
        f"logs/{study.config.name}/reference.log",
    localrule: True
    params:
        python=sys.executable,
        config=config_as_given,
        arguments=["reference", output_root()],
    shell:
        COMMAND


rule tidy:
    """List and remove the records that the config no longer asks for."""
    log:
        f"logs/{study.config.name}/tidy.log",
    localrule: True
    params:
        python=sys.executable,
        config=config_as_given,
        arguments=["tidy", output_root()],
    shell:
        COMMAND


if invocation.runs_jobs or invocation.is_dry_run:
    try:
        sweep = Sweep.find(study, output_root())
        for line in console.before(study, sweep, output_root(), invocation.is_dry_run):
            logger.warning(line)
        if invocation.runs_jobs:
            sweep.carry_out()
    except OSError as error:
        sys.exit(f"Error: {error}. Put that right and run again; finished work is kept.")

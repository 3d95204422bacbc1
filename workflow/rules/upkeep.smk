# Checking results against the reference, and clearing away what is out of date.


COMMAND = "exec {params.python:q} -m shallownets.study {params.arguments:q} < <(printf %s {params.config:q}) 2> {log:q}"


rule verify:
    """Compare this run with the reference results, and fail naming what differs."""
    input:
        target("verify"),
    log:
        f"logs/{study.config.name}/verify.log",
    localrule: True
    params:
        python=interpreter,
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
        python=interpreter,
        config=config_as_given,
        arguments=["reference", output_root()],
    shell:
        COMMAND


rule tidy:
    """List and remove the records that the config no longer asks for."""
    input:
        start,
    log:
        f"logs/{study.config.name}/tidy.log",
    localrule: True
    params:
        python=interpreter,
        config=config_as_given,
        arguments=["tidy", output_root()],
    shell:
        COMMAND

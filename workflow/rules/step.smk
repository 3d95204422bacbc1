# What the rules that prepare and train inherit, and what a run says at its start and end.


rule step:
    log:
        "logs/{fingerprint}.log",
    resources:
        mem_mb=lambda wildcards, attempt: job_of(wildcards).cost.mem_mb(attempt),
        runtime=lambda wildcards, attempt: job_of(wildcards).cost.minutes(attempt),
    params:
        python=sys.executable,
        task=lambda wildcards: job_of(wildcards).task.model_dump_json(),
    shell:
        STEP


onstart:
    logger.info("", extra={"seconds_by_rule": console.seconds_by_rule(study)})
    # The one use of Snakemake's internals. Its limit on submissions leaves a timer running for every finished
    # job, which takes CPU from the jobs. No option turns it off, and a local run has nothing to limit.
    with suppress(AttributeError):
        if workflow.local_exec:
            workflow.scheduler.job_rate_limiter = None


onsuccess:
    for line in console.after(study):
        logger.warning(line, extra={"closing": True})


onerror:
    for line in console.after(study):
        logger.warning(line, extra={"closing": True})

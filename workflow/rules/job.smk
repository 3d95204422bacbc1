# What the rules that prepare and train inherit, and what a run says at its start and end.


rule job:
    input:
        start,
    log:
        "logs/{fingerprint}.log",
    resources:
        mem_mb=lambda wildcards, attempt: job_of(wildcards).cost.mem_mb(attempt),
        runtime=lambda wildcards, attempt: job_of(wildcards).cost.minutes(attempt),
    params:
        python=interpreter,
        spec=lambda wildcards: study.spec(job_of(wildcards)).model_dump_json(),
    shell:
        JOB_COMMAND


onstart:
    logger.info("", extra={"seconds_by_rule": console.seconds_by_rule(study)})
    invocation.lift_rate_limit()


onsuccess:
    for line in console.after(study):
        logger.warning(line, extra={"closing": True})


onerror:
    for line in console.after(study):
        logger.warning(line, extra={"closing": True})

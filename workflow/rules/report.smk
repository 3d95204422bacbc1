# The report, and the committed reference results.


rule render_report:
    """Execute the notebook and render it to one HTML file."""
    input:
        needs(paths.REPORT[0]),
    output:
        paths.REPORT,
    log:
        log_of(paths.REPORT[0]),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(paths.REPORT[0]),
        runtime=minutes(paths.REPORT[0]),
    params:
        python=sys.executable,
    shell:
        STEP


rule verify:
    """Compare this run with the reference results, and fail naming what differs."""
    input:
        target(*paths.VERIFIED),
    log:
        f"logs/{study.config['name']}/verify.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        python=sys.executable,
        arguments=[study.folder, study.reference, json.dumps(study.config["verify"])],
    shell:
        "{params.python:q} -m shallownets.study.verify {params.arguments:q} 2>&1 | tee {log:q}"


rule reference:
    """Replace the reference results with this run's."""
    input:
        target(),
    log:
        f"logs/{study.config['name']}/reference.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        python=sys.executable,
        arguments=[study.folder, study.reference],
    shell:
        "{params.python:q} -m shallownets.study.reference {params.arguments:q} 2>&1 | tee {log:q}"

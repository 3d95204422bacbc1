# From run records to tables, figures and verdicts. Nothing here trains.


rule draw_figure:
    """One figure, as PNG and PDF."""
    input:
        needs(paths.FIGURE[0]),
    output:
        report(
            paths.FIGURE[0], caption="../report/caption.rst", category="Figures", labels={"name": "{figure}"}
        ),
        paths.FIGURE[1],
    log:
        log_of(paths.FIGURE[0]),
    group:
        "outputs"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(paths.FIGURE[0]),
        runtime=minutes(paths.FIGURE[0]),
    params:
        python=sys.executable,
        caption=caption_of(paths.FIGURE[0]),
    shell:
        STEP


rule write_table:
    """One table, as CSV, Markdown and LaTeX."""
    input:
        needs(paths.TABLE[0]),
    output:
        report(paths.TABLE[0], caption="../report/caption.rst", category="Tables", labels={"name": "{table}"}),
        paths.TABLE[1:],
    log:
        log_of(paths.TABLE[0]),
    group:
        "outputs"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(paths.TABLE[0]),
        runtime=minutes(paths.TABLE[0]),
    params:
        python=sys.executable,
        caption=caption_of(paths.TABLE[0]),
    shell:
        STEP


rule list_runs:
    """One row for each run of one kind."""
    input:
        needs(paths.LISTING),
    output:
        paths.LISTING,
    log:
        log_of(paths.LISTING),
    group:
        "outputs"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(paths.LISTING),
        runtime=minutes(paths.LISTING),
    params:
        python=sys.executable,
    shell:
        STEP


rule judge_claims:
    """The claims ledger."""
    input:
        needs(paths.CLAIMS[0]),
    output:
        report(paths.CLAIMS[0], caption="../report/caption.rst", category="Claims", labels={"name": "claims"}),
        paths.CLAIMS[1:],
    log:
        log_of(paths.CLAIMS[0]),
    group:
        "outputs"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(paths.CLAIMS[0]),
        runtime=minutes(paths.CLAIMS[0]),
    params:
        python=sys.executable,
        caption=caption_of(paths.CLAIMS[0]),
    shell:
        STEP


rule judge_variations:
    """The verdicts under each variation of the protocol."""
    input:
        needs(paths.VERDICTS),
    output:
        paths.VERDICTS,
    log:
        log_of(paths.VERDICTS),
    group:
        "outputs"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(paths.VERDICTS),
        runtime=minutes(paths.VERDICTS),
    params:
        python=sys.executable,
    shell:
        STEP


rule describe_study:
    """The resolved config, and what the runs ran on."""
    input:
        needs(paths.DESCRIPTION[0]),
    output:
        paths.DESCRIPTION,
    log:
        log_of(paths.DESCRIPTION[0]),
    group:
        "outputs"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(paths.DESCRIPTION[0]),
        runtime=minutes(paths.DESCRIPTION[0]),
    params:
        python=sys.executable,
    shell:
        STEP

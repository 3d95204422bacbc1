# Every job that trains. Each writes one record.


rule train_pisigma:
    """Paper A: one penalty and seed."""
    input:
        needs(paths.PISIGMA_RUN),
    output:
        paths.PISIGMA_RUN,
    log:
        log_of(paths.PISIGMA_RUN),
    group:
        group_if_short(paths.PISIGMA_RUN)
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(paths.PISIGMA_RUN),
        runtime=minutes(paths.PISIGMA_RUN),
    params:
        python=sys.executable,
    shell:
        STEP


rule vary_pisigma:
    """Paper A's sensitivity study for one seed, as one job because each run takes milliseconds."""
    input:
        needs(paths.PISIGMA_SENSITIVITY),
    output:
        paths.PISIGMA_SENSITIVITY,
    log:
        log_of(paths.PISIGMA_SENSITIVITY),
    group:
        group_if_short(paths.PISIGMA_SENSITIVITY)
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(paths.PISIGMA_SENSITIVITY),
        runtime=minutes(paths.PISIGMA_SENSITIVITY),
    params:
        python=sys.executable,
    shell:
        STEP


rule trace_pruning:
    """Units left along the penalty path, for one seed."""
    input:
        needs(paths.PRUNING),
    output:
        paths.PRUNING,
    log:
        log_of(paths.PRUNING),
    group:
        group_if_short(paths.PRUNING)
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(paths.PRUNING),
        runtime=minutes(paths.PRUNING),
    params:
        python=sys.executable,
    shell:
        STEP


rule search_step:
    """USA's step, which its runs wait for."""
    input:
        needs(paths.STEP_SEARCH),
    output:
        paths.STEP_SEARCH,
    log:
        log_of(paths.STEP_SEARCH),
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(paths.STEP_SEARCH),
        runtime=minutes(paths.STEP_SEARCH),
    params:
        python=sys.executable,
    shell:
        STEP


rule train_slfn:
    """Paper B: one experiment, algorithm, size and seed."""
    input:
        needs(paths.SLFN_RUN),
    output:
        paths.SLFN_RUN,
    log:
        log_of(paths.SLFN_RUN),
    group:
        group_if_short(paths.SLFN_RUN)
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(paths.SLFN_RUN),
        runtime=minutes(paths.SLFN_RUN),
    params:
        python=sys.executable,
    shell:
        STEP


rule vary_slfn:
    """Paper B's sensitivity study for one experiment and seed."""
    input:
        needs(paths.SLFN_SENSITIVITY),
    output:
        paths.SLFN_SENSITIVITY,
    log:
        log_of(paths.SLFN_SENSITIVITY),
    group:
        group_if_short(paths.SLFN_SENSITIVITY)
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(paths.SLFN_SENSITIVITY),
        runtime=minutes(paths.SLFN_SENSITIVITY),
    params:
        python=sys.executable,
    shell:
        STEP


rule train_linear:
    """The baseline for a user's data."""
    input:
        needs(paths.LINEAR_RUN),
    output:
        paths.LINEAR_RUN,
    log:
        log_of(paths.LINEAR_RUN),
    group:
        group_if_short(paths.LINEAR_RUN)
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(paths.LINEAR_RUN),
        runtime=minutes(paths.LINEAR_RUN),
    params:
        python=sys.executable,
    shell:
        STEP


rule train_improved:
    """The estimators at their defaults, for one experiment and seed."""
    input:
        needs(paths.IMPROVED_RUN),
    output:
        paths.IMPROVED_RUN,
    log:
        log_of(paths.IMPROVED_RUN),
    group:
        group_if_short(paths.IMPROVED_RUN)
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(paths.IMPROVED_RUN),
        runtime=minutes(paths.IMPROVED_RUN),
    params:
        python=sys.executable,
    shell:
        STEP

# Each data set is prepared once, into files that jobs memory-map.


rule prepare_mnist:
    """Runs where Snakemake does, since a cluster's nodes often have no internet."""
    input:
        needs(paths.MNIST[0]),
    output:
        paths.MNIST,
    log:
        log_of(paths.MNIST[0]),
    priority: 2
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(paths.MNIST[0]),
        runtime=minutes(paths.MNIST[0]),
    params:
        python=sys.executable,
    shell:
        STEP


rule prepare_bundled:
    """A data set that comes with a library."""
    input:
        needs(paths.BUNDLED[0]),
    output:
        paths.BUNDLED,
    log:
        log_of(paths.BUNDLED[0]),
    priority: 2
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(paths.BUNDLED[0]),
        runtime=minutes(paths.BUNDLED[0]),
    params:
        python=sys.executable,
    shell:
        STEP


rule prepare_csv:
    """A user's table."""
    input:
        needs(paths.CSV[0]),
    output:
        paths.CSV,
    log:
        log_of(paths.CSV[0]),
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(paths.CSV[0]),
        runtime=minutes(paths.CSV[0]),
    params:
        python=sys.executable,
    shell:
        STEP

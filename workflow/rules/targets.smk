# The targets that span the study.


rule all:
    """Every figure and table, the claims and the report."""
    input:
        target("all"),


rule claims:
    """A verdict on each of the papers' claims."""
    input:
        target("claims"),


rule sensitivity:
    """Whether the verdicts depend on what the papers leave open."""
    input:
        target("sensitivity"),


rule report:
    """The whole study as one HTML page."""
    input:
        target("report"),

# Reproduce and check both papers. `snakemake --list-target-rules` describes the targets.


from pathlib import Path

from snakemake.utils import min_version

min_version("9.20")


configfile: Path(workflow.basedir, "config", "config.yaml")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/aggregate.smk"
include: "workflow/rules/report.smk"


rule all:
    """Every figure and table, the claims and the report."""
    default_target: True
    input:
        target(),


for name in ("fig1", "fig2", "fig3", "fig4", "fig5", "fig6", "table2", "table3"):

    rule:
        name:
            name
        input:
            target(name),


rule table1:
    """SinC, with our ridge and with the paper's pseudo-inverse."""
    input:
        target("table1", "table1_ridge0"),


rule claims:
    """A verdict on each of the papers' claims."""
    input:
        target("claims"),


rule sensitivity:
    """Whether the verdicts depend on what the papers leave open."""
    input:
        target("sensitivity_runs", "sensitivity_verdicts", "sensitivity_a", "sensitivity_b"),


rule report:
    """The whole study as one HTML page."""
    input:
        target("report"),

# Reproduce and check both papers. `snakemake --list-target-rules` describes the targets.
# Your config is laid over config/config.yaml, and docs/architecture.md has the rule graph.


from snakemake.utils import min_version

min_version("9.20")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/job.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/supervised.smk"


# Each suite, such as a paper, has a folder under src/shallownets/experiments/ and a rule file of the same name.
for suite in suites():

    include: f"workflow/rules/{suite}.smk"


include: "workflow/rules/report.smk"
include: "workflow/rules/upkeep.smk"
include: "workflow/rules/targets.smk"


invocation.default_to("all")

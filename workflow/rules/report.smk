# From lists of runs to tables, figures, verdicts and the report. Nothing here trains.
#
# These outputs have fixed paths, so each has a rule of its own, named like `table_table1`, `figure_fig2`,
# `listing_runs`, `judge_claims`, `describe_study`, `write_report` and `render_report`.


for output_job in study.outputs.values():

    rule:
        name:
            output_job.rule
        input:
            files_of(output_job.needs),
            start,
        output:
            for_snakemake_report(output_job),
            receipt=output_job.receipt,
        log:
            f"logs/{study.config.name}/{output_job.rule}.log",
        # Each takes seconds, which is less than a queue would.
        localrule: True
        params:
            python=interpreter,
            function=function_of(output_job),
            spec=lambda wildcards, job=output_job: study.spec(job).model_dump_json(),
            caption=lambda wildcards, job=output_job: getattr(job.settings, "caption", "") or "The verdicts.",
        shell:
            JOB_COMMAND

# Snakemake loads this unasked, and it overrides --profile, so cores, executor and resources stay out of it.
keep-going: true # one missing data set does not hold up the rest
ignore-incomplete: true # outputs appear whole or not at all, so what a killed run left can be kept
scheduler: greedy # the default solves an integer programme before each job
scheduler-subsample: 16 # or it looks at every waiting job's files before each one
# Each job's plan file is dated by whether its outputs are current (see study/jobs.py), so dates decide alone.
rerun-triggers: [mtime]
max-checksum-file-size: 0

# Snakemake loads this unasked, and it overrides --profile, so cores, executor and resources stay out of it.
# No result depends on it.
keep-going: true # one missing data set or broken method does not hold up the rest
ignore-incomplete: true # outputs appear whole or not at all, so what a killed run left can be kept
scheduler: greedy # the default solves an integer programme before each job
rerun-triggers: [mtime] # settings and code are in the paths, so Snakemake need not compare them
max-checksum-file-size: 0
logger: shallownets

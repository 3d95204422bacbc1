# `snakemake --profile profiles/slurm`. docs/clusters.md shows how to set an account and a partition.
executor: slurm
jobs: 100 # in the queue at once
local-cores: 1 # for downloads, tables and figures, which stay on the login node
latency-wait: 60 # for shared file systems
retries: 2 # the second try gets twice the memory and time, the third three times
# A paper's short jobs go to the scheduler in batches. One core a batch makes its members run in turn.
cores: 1
group-components:
  pisigma: 20
  sinc: 20
  diabetes: 20
  digits: 20

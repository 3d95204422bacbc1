# Steps run on Snakemake's own interpreter, whose packages requirements.lock pins.
# With `--sdm conda` this adds the one outside program that they call: git, to record the commit.
channels: [conda-forge, nodefaults]
dependencies: [git]

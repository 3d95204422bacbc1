"""A folder for each suite of experiments, such as a paper. Its `plan` module offers a `SUITE`."""

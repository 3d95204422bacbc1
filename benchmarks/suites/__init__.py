"""Each module here is a suite: a `TITLE`, and `cases(smoke)`, which yields `benchmarks.cases.Case`s.

Peers import these modules in an environment without shallownets, so each contender imports its own library
inside its function.
"""

"""Time shallownets beside its peers. See docs/benchmarks.md, or `python -m benchmarks --help`."""

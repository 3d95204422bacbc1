"""Time shallownets beside its peers. See docs/performance.md, or `python -m benchmarks --help`."""

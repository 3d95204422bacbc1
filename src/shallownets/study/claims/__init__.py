"""The claims ledger: paired comparisons, the test of each claim, and the verdicts."""

"""The study: its config, jobs, run records, statistics, claims, tables and figures."""

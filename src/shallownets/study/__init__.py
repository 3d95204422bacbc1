"""A whole study: its config, its jobs, and the steps that span all its experiments."""

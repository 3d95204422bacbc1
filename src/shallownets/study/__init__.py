"""A whole study: its config, its jobs, and the outputs that span all its experiments."""

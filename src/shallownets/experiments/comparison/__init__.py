"""A user's own data sets, methods and hypotheses."""

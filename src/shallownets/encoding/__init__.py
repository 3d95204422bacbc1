"""A DataFrame to numbers: fitted on training rows, stored as plain data."""

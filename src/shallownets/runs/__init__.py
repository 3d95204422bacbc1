"""Run records: their formats, and what is computed from them alone."""

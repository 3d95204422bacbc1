"""Figures, each a function from runs and settings to a Matplotlib figure."""

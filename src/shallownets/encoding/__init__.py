"""Columns of any type as numbers: text is parsed, and an encoder is fitted on the training rows."""

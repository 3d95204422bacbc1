"""What every layer may use: errors, files, typed data, wording and Numba compilation."""

"""Download, read, generate and split data. Nothing here imports a solver."""

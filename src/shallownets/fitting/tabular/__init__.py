"""The Tabular pair's solver: bins, lookup tables for a hidden layer, and an ensemble of small networks."""

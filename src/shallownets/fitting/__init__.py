"""How the estimators train: their solvers, and the choice of settings. Arrays in, arrays out."""

"""What goes past the papers: the estimators, and removing Pi-Sigma units."""

"""scikit-learn estimators. Import them from `shallownets` itself."""

"""A folder for each kind of experiment. Its `settings` module offers a `KIND`."""

"""Training methods on the rows of a data set, which paper B and a user's experiments share."""

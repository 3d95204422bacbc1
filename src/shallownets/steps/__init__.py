"""What the rules call. A step's imports say which code its results depend on."""

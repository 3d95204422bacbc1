"""A CSV file to typed columns, with an account of every decision."""

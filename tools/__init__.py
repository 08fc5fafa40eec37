"""Scripts that generate the data that ships with the games."""

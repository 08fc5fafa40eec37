"""A run as rows of data."""

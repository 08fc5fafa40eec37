"""Exports a stored run as rows of data, for analysis or for training models."""

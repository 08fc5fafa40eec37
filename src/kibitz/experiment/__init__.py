"""Loads an experiment's settings, and changes the settings of a stored run."""

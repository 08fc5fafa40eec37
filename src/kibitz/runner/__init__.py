"""Plays the matches of a run."""

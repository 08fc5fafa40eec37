"""Plays a match in real time, at a table where at least one player is a person."""

"""Builds the report of a run, and the transcripts of its matches."""

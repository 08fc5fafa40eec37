"""The one file that holds a run."""

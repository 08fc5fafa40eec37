"""Work on a stored run."""

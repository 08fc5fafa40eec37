"""Jobs that work on a stored run: annotating it, grading it and forking its matches."""

"""An experiment's settings: loading them, and changing those of a stored run."""

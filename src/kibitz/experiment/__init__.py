"""An experiment's settings: loading them, and amending those of a stored run."""

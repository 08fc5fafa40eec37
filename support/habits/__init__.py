"""Players with a habit planted at a known rate."""

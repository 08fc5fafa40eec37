"""What play costs, and the hard cap on it."""

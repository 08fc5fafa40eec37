"""Whatever can take a seat."""

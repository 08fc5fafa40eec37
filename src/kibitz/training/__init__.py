"""Games as environments for training language models."""

"""Decides which matches are played next, and who sits where in them."""

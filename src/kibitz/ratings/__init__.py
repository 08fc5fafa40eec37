"""Ratings and proportions, with their intervals."""

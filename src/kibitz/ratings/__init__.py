"""Computes ratings and proportions, with their confidence intervals."""

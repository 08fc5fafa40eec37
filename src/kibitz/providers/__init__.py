"""Calls to the models' APIs: their protocols, errors, rate limits and prices."""

"""Model APIs: two wire protocols, their faults, limits and prices."""

"""Measurements that are too slow for the tests. README.md says how to run them."""

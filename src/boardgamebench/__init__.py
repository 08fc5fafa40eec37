"""Lets `python -m boardgamebench` run the command of that name."""

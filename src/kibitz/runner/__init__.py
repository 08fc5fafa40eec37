"""Experiments, schedules, the budget and the match loop."""

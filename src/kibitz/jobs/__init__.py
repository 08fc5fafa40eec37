"""Holds the jobs that work on a stored run: annotating it, grading it, and forking a match (playing
it again from one decision with another player).
"""

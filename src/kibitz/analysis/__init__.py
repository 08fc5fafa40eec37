"""Ratings, reports and exports: functions of the journal."""

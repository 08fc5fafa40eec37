"""Draws the tables, boards, pieces and lettering that the games' pictures share."""

"""Forecasts what play will cost, and enforces the budget."""

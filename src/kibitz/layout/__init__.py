"""Figures and tables as text, for the terminal, Markdown and pages alike."""

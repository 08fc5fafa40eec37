"""Formats numbers and tables as text, for the terminal, Markdown and web pages."""

"""Builds the web pages of reports and replays, which open from disk without a server."""

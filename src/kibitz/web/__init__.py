"""The static report, replays and the live server."""

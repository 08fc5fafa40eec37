"""The pages of the report and of replays, which open from disk without a server."""

"""The journal: the SQLite file that holds everything a run has played and paid for."""

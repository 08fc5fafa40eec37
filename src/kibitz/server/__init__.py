"""The web server behind `kibitz serve`: the lobby, tables in play, and reports of runs."""

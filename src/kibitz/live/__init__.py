"""Playing a match in real time, at a table where at least one seat is a person."""

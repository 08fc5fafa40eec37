"""Tables, boards, pieces and lettering for the games' pictures."""

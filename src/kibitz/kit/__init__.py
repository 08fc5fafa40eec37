"""What games share: talk, ballots, bots and board positions."""

"""Code that several games share, for talk, votes, bots, drawing and board positions."""

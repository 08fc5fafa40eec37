"""Which block of matches is played next."""

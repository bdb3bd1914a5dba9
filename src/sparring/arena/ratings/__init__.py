"""Statistics over counts and scores. Nothing here knows of games, bots or runs."""

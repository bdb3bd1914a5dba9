"""What a bot or a game is made of, and holding a run to one version of it."""

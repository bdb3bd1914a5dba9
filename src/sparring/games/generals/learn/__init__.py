"""Learning to play: datasets, trainers, and the bots that run the nets."""

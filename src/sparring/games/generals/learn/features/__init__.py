"""What a net is shown: a player's memory, walking distances, and the planes made of them."""

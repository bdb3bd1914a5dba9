"""Build game bots, rate them honestly, and play against them."""

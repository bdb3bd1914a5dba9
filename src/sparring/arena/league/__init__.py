"""Leagues: standings for a folder of other people's bots, kept up to date as they change."""

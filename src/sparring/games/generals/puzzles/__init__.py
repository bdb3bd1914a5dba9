"""Positions from real games that test any bot: forced kills, and checks that can be answered."""

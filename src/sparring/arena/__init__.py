"""Matches, tournaments, ratings and stored runs, for any game that meets the contract."""

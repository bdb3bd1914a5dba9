"""Matches and tournaments: planned, played, stored and summed up."""

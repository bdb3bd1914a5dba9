"""Evolving a player, and training one."""

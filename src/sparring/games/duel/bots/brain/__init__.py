"""The bot: perception, and a small state machine for each part of the body."""

"""The bot as a service for other games."""

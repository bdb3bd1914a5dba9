"""Snake: the rules, views and bots."""

"""Last: which plan to follow."""

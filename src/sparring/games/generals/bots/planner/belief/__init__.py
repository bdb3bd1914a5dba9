"""First: what the board holds, under the fog too."""

"""Vector environments that step all their games in one kernel call."""

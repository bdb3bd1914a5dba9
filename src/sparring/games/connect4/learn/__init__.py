"""Learning to play: a net that sees lines, and its search in compiled code."""

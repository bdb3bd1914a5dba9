"""A Decision Transformer (Chen and others, 2021): it plays as one would who gets a given return."""

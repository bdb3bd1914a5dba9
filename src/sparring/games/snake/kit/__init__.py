"""Kernels that the bots are built from."""

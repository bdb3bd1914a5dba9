"""Kernels that move bodies and shots. Each thing is kept in the frame of its owner."""

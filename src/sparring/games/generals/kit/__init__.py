"""What any bot needs, as compiled kernels over plain arrays."""

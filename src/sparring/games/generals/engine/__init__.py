"""The rules as compiled kernels over plain arrays. Callers check bounds; kernels do not."""

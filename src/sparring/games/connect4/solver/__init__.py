"""The exact solver: kernels below, `Solver` above."""

"""The rules, and the kernels that move bodies and shots. Each thing is in its owner's frame."""

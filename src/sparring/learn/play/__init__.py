"""Playing a net through an encoder, in workers and in matches. None of it needs PyTorch."""

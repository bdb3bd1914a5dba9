"""Training and evaluating the networks behind the kit's beliefs."""

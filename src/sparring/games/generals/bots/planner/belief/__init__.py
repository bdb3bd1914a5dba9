"""First: what the kit's beliefs mean for this half-turn, as prices and as a reserve at home."""

"""Second: what each tile is worth, and the plans that could be followed."""

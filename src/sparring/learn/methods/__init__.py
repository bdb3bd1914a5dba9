"""One file a method. Each has a `Config`, a way to gather experience, and a loss."""

"""The built-in bots: one brain, and the profiles that give it a character."""

"""The built-in generals.io bots."""

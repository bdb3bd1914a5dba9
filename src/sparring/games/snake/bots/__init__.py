"""The written players."""

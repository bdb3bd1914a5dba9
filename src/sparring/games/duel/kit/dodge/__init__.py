"""Dodging in space and time: the path of least damage through any predicted shots."""

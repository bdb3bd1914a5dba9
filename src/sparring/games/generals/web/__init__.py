"""generals.io in the browser."""

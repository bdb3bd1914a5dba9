"""The duel in the browser app."""

"""From a BOT as it is typed to a player that the referee can call."""

"""The generals.io bot protocol: a client, a server, and collecting replays."""

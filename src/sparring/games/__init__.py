"""The games. Each is one package and one `sparring.games` entry point."""

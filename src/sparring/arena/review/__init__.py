"""Why the games of a stored run were lost."""

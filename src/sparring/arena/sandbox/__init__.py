"""Running other people's code where it sees only its own files, with bubblewrap."""

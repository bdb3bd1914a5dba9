"""Third: looking ahead, while a stack threatens either general."""

"""Training `planner`'s networks: its belief models, and its plan ranker."""

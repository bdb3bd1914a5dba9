"""Training the plan ranker of `planner`."""

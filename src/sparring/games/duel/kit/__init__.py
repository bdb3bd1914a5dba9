"""What any bot can use: a tracker of events, the prediction of shots, and the dodge planner."""

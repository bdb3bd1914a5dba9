"""The trainers of policy nets: behaviour cloning, DAgger and PPO, and what they share."""

"""The duel: two bodies on podiums, slow shots, and a bot that dodges in space and time."""

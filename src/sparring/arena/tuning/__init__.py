"""Tuning a bot's numeric options by CMA-ES, on paired games against a pool of opponents."""

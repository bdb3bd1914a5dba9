"""What every trainer needs around its algorithm, so that the trainer can be one readable file."""

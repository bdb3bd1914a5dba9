"""What generals.io adds to the trainers of `sparring.learn`."""

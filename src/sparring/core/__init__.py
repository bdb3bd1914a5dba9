"""The contract that every game and bot meets, and the small tools that they all share."""

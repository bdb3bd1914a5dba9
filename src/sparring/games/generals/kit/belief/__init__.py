"""What lies under the fog. `update` takes in a view, and calls the other modules in order."""

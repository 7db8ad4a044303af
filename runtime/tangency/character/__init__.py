"""Characters: their state, the pure function that moves one, and the system that runs them."""

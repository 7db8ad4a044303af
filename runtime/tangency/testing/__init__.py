"""Scene tests: recorded input and expectations, replayed with no window."""

"""A running scene with no behaviour in it yet: the order of a step, handles and queries."""

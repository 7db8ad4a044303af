"""A running scene: the step, handles, queries and frames."""

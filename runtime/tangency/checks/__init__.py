"""Scene problems, with their fixes."""

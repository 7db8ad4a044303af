"""Scene problems with their fixes, and scene tests."""

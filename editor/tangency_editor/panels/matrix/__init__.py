"""The collision matrix: profiles, groups and tables."""

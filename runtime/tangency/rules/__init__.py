"""Types, profiles and tables, resolved to one verdict with its reasons."""

"""Reads an export again, and takes up what other programs have changed in it."""

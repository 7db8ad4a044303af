"""Editors for fields, generated from their declarations."""

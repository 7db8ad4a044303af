"""Editors for the fields of records, chosen by each field's declared type and role."""

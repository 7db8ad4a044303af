"""The inspector: a section of field editors for the selected slots and for each component."""

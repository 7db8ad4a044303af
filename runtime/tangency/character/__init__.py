"""Characters, the surfaces they walk on, the user and haptics."""

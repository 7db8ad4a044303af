"""What commands do to the document: add, paste, reparent, rename, reshape. No widgets."""

"""The pytest plug-in. Every pytest run loads it, so it stands apart from the runtime."""

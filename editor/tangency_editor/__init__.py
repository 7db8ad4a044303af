"""The Tangency editor."""

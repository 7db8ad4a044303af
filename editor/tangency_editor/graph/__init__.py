"""The node canvas and its debugger."""

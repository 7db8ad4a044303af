"""The node library, the graph compiler and Python scripts."""

"""The only user of pybullet, with every correction of its quirks."""

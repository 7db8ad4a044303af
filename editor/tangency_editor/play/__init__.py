"""The simulation process and the frames that it sends."""

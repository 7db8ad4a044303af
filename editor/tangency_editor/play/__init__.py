"""The simulation process, its messages, and the recording of each play."""

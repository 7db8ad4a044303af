"""Finding what is near, what touches, and when: broad phase, narrow phase and time of impact."""

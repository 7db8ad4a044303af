"""The recorded play: bars to scrub, what each event ran, and plots."""

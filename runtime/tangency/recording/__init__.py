"""A play, kept step by step: to scrub, to plot, to save and to replay."""

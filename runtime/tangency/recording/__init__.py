"""Records a play step by step: to scrub, to plot, to save and to replay."""

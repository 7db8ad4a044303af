"""Who touches whom, turned into Start, Stay and End for listeners."""

"""The lessons and the inspection of one round, all on simulated data."""

"""Documents to sparse, unit-length rows.

How text is cut into terms is decided from the visible documents alone, so the same
documents give the same features whichever corpus or table they came from.
"""

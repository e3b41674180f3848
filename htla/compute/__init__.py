"""Jobs, the pool of workers that computes them, and the cache of their results."""

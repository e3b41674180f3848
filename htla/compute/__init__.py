"""The engine: jobs, the executors that compute them, and the cache of their results."""

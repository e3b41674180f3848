"""Real projects: the user's documents, and batches that a person translates over days."""

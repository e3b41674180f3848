"""A real job: the user's documents, and a person who translates them over days."""

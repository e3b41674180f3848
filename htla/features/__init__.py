"""Documents as sparse, unit-length rows. Only the visible documents decide the tokenization."""

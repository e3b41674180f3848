"""Learned term weighting, after Do and Ng (2005): transfer across tasks in one language."""

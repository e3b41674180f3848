"""Simulated purchases over seeds, and what can be said from them."""

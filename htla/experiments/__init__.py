"""Simulated purchases over seeds: one module for each experiment, and the engine that runs them."""

"""DMMC, matrix completion with distribution matching: the objective and both solvers."""

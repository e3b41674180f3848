"""Plotly figures of results, built from data frames."""

"""Statistics over seeds: intervals, comparisons, savings and costs."""

from htla.reporting.charts.accuracy import review_chart as review_chart

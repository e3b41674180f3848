// A chart's data comes with its own component and with later ones, in any order. The latest counts.
window.htlaCharts ??= new Map();

function update(data, take) {
  const chart = htlaCharts.get(data.key) ?? {};
  htlaCharts.set(data.key, chart);
  if (data.time >= (chart.data?.time ?? 0)) chart.data = data;
  chart.take = take ?? chart.take;
  chart.take?.(chart.data);
}

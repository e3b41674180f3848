// A chart of learning curves up to one round, for the dashboard and the explorer file. A trace's
// `meta` has each point's round. Later points are faint dots, and the axes stay as they are.
function upToRound(traces, round) {
  return traces.flatMap((trace) => {
    if (!trace.meta) return trace;
    const only = (keep) => (values) => values?.filter((_, index) => keep(trace.meta[index]));
    const [cut, rest] = [only((each) => each <= round), only((each) => each > round)];
    const shown = { ...trace, x: cut(trace.x), y: cut(trace.y), text: cut(trace.text) };
    if (!trace.name) return shown; // A band.
    const { array, arrayminus } = trace.error_y;
    const visible = shown.x.length === 1; // One point has no band.
    shown.error_y = { ...trace.error_y, array: cut(array), arrayminus: cut(arrayminus), visible };
    const { legendgroup, line } = trace;
    const look = { mode: "markers", marker: { color: line.color, opacity: 0.3, size: 5 } };
    const dots = { x: rest(trace.x), y: rest(trace.y), hoverinfo: "skip", showlegend: false };
    return [shown, { ...dots, ...look, legendgroup }];
  });
}

// Plotly knows a click by the point last hovered over, and Streamlit by the figure that was
// drawn. A redraw changes both, so this finds the point nearest to the pointer instead.
const REACH = 40; // Pixels from a point.
const SLIP = 24; // Pixels between press and release. A finger slips, and a swipe cancels the press.

// A redraw leaves the chart blank for a moment. A press then counts on the drawing that follows.
async function nearestPoint(chart, { clientX, clientY }) {
  const before = chart.getBoundingClientRect();
  const shown = (selector) => [...chart.querySelectorAll(selector)].filter((each) => each.getClientRects().length);
  while (chart.isConnected && !shown(".subplot").length) await new Promise(requestAnimationFrame);
  const shift = chart.getBoundingClientRect().y - before.y;
  const points = shown(".scatterlayer .point").map((point) => {
    const { x, y, width, height } = point.getBoundingClientRect();
    const away = Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY - shift);
    return { values: point.__data__.data, away };
  });
  return points.filter(({ away }) => away < REACH).sort((a, b) => a.away - b.away)[0];
}

export default function ({ parentElement, data, setStateValue }) {
  parentElement.stopListening?.();
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  let pressed;

  addEventListener("pointerdown", (event) => {
    const chart = event.target.closest(`.st-key-figure-${data.chart}`);
    const inPlot = chart && !event.button && !event.target.closest(".modebar, .legend, .save");
    pressed = inPlot && { point: nearestPoint(chart, event), x: event.clientX, y: event.clientY };
  }, options);

  addEventListener("pointerup", ({ clientX, clientY }) => {
    if (pressed && Math.hypot(clientX - pressed.x, clientY - pressed.y) < SLIP) {
      pressed.point.then((point) => {
        if (point) setStateValue("move", { id: `${Math.random()}`, place: point.values });
      });
    }
    pressed = undefined;
  }, options);

  return (parentElement.stopListening = () => listening.abort());
}

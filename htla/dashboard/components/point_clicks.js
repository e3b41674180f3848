// Plotly knows a click by the point last hovered over, which a redraw forgets and a finger never
// has. So this finds the point nearest to the pointer instead.
const REACH = 40; // Pixels from a point.
const SLIP = 24; // Pixels between press and release. A finger slips, and a swipe cancels the press.

function nearestPoint(chart, { clientX, clientY }) {
  const points = [...chart.querySelectorAll(".scatterlayer .point")].map((point) => {
    const { x, y, width, height } = point.getBoundingClientRect();
    const away = Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
    return { values: point.__data__.data, away };
  });
  return points.filter(({ away }) => away < REACH).sort((a, b) => a.away - b.away)[0];
}

export default function ({ parentElement, setStateValue }) {
  parentElement.stopListening?.();
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  let pressed;

  addEventListener("pointerdown", (event) => {
    const chart = event.target.closest(".figure");
    const inPlot = chart && !event.button && !event.target.closest(".legend, .save");
    pressed = inPlot && { point: nearestPoint(chart, event), x: event.clientX, y: event.clientY };
  }, options);

  addEventListener("pointerup", ({ clientX, clientY }) => {
    if (pressed?.point && Math.hypot(clientX - pressed.x, clientY - pressed.y) < SLIP) {
      setStateValue("move", { id: `${Math.random()}`, place: pressed.point.values });
    }
    pressed = undefined;
  }, options);

  return (parentElement.stopListening = () => listening.abort());
}

// Plotly knows a click by the point last hovered over, and Streamlit by the figure that was
// drawn. A redraw changes both, so this finds the point nearest to the pointer instead.
const REACH = 40; // Pixels from a point.
const SLIP = 10; // Pixels between press and release. More is a drag.

export default function ({ parentElement, data, setStateValue }) {
  parentElement.stopListening?.();
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  const distance = (event, x, y) => Math.hypot(event.clientX - x, event.clientY - y);
  let pressed;

  addEventListener("pointerdown", (event) => {
    const chart = event.target.closest(`.st-key-figure-${data.chart}`);
    const inPlot = chart && !event.button && !event.target.closest(".modebar, .legend, .save");
    const points = [...(inPlot ? chart.querySelectorAll(".scatterlayer .point") : [])].map((point) => {
      const { x, y, width, height } = point.getBoundingClientRect();
      return { values: point.__data__.data, away: distance(event, x + width / 2, y + height / 2) };
    });
    const [nearest] = points.filter(({ away }) => away < REACH).sort((a, b) => a.away - b.away);
    pressed = nearest && { ...nearest, x: event.clientX, y: event.clientY };
  }, options);

  addEventListener("pointerup", (event) => {
    if (pressed && distance(event, pressed.x, pressed.y) < SLIP) {
      setStateValue("move", { id: `${Math.random()}`, place: pressed.values });
    }
    pressed = undefined;
  }, options);

  return (parentElement.stopListening = () => listening.abort());
}

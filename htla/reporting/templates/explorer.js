const $ = (id) => document.getElementById(id);
const parameters = [...document.querySelectorAll("#parameters input")];
let moved = 0; // The one parameter that may be off its chosen value.

// A band or a line as far as this round. The chosen setting's faint lines stay whole.
function upTo(trace, end) {
  if (trace.legendgroup === "before") return trace;
  const cut = (values) => values?.filter((_, index) => trace.x[index] <= end);
  const shown = { ...trace, x: cut(trace.x), y: cut(trace.y), text: cut(trace.text) };
  const bars = trace.error_y;
  if (bars) {
    const lengths = { array: cut(bars.array), arrayminus: cut(bars.arrayminus) };
    shown.error_y = { ...bars, ...lengths, visible: shown.x.length === 1 };
  }
  return shown;
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function label(input, text) {
  input.setAttribute("aria-valuetext", text);
  input.parentElement.querySelector("span").textContent = text;
}

function draw() {
  parameters.forEach((input, index) => {
    if (index !== moved) input.value = input.defaultValue;
    label(input, TICKS[index][input.value].text);
  });
  label($("round"), `${ROUNDS[$("round").value]} of ${ROUNDS.at(-1)}`);
  const tick = TICKS[moved][parameters[moved].value];
  const round = tick.rounds[$("round").value];
  $("answer").textContent = round.answer;
  $("change").textContent = round.change;
  $("warnings").replaceChildren(...tick.warnings.map((text) => element("p", text)));
  const rows = round.rows.map((cells) => element("tr", ...cells.map((cell) => element("td", cell))));
  $("rows").replaceChildren(...rows);
  const traces = tick.traces.map((trace) => upTo(trace, round.ends[trace.legendgroup] ?? -1));
  Plotly.react("chart", traces, structuredClone(LAYOUT), { displayModeBar: false, responsive: true });
}

$("sliders").addEventListener("input", ({ target }) => {
  if (parameters.includes(target)) moved = parameters.indexOf(target);
  draw();
});
$("sliders").addEventListener("reset", () => setTimeout(draw));
draw();

const $ = (id) => document.getElementById(id);
const parameters = [...document.querySelectorAll("#parameters input")];
let moved = 0; // The one parameter that may be off its chosen value.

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
  $("uncertainty").textContent = round.uncertainty;
  $("change").textContent = round.change;
  $("warnings").replaceChildren(...tick.warnings.map((text) => element("p", text)));
  const rows = round.rows.map((cells) => element("tr", ...cells.map((cell) => element("td", cell))));
  $("rows").replaceChildren(...rows);
  const traces = upToRound(tick.traces, ROUNDS[$("round").value]);
  Plotly.react("chart", traces, structuredClone(LAYOUT), { displayModeBar: false, responsive: true });
}

$("sliders").addEventListener("input", ({ target }) => {
  if (parameters.includes(target)) moved = parameters.indexOf(target);
  draw();
});
$("sliders").addEventListener("reset", () => setTimeout(draw));
draw();

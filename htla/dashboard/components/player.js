// The main page's sentence, chart and buttons. It holds every round, so a move waits for nothing.
class Player {
  constructor(parent, labels) {
    const frame = make(parent, "div", { className: "player" });
    const answer = make(frame, "div", { className: "answer", ariaLive: "polite" });
    this.headline = make(answer, "p", { className: "headline" });
    this.uncertainty = make(answer, "p", { className: "uncertainty" });
    this.figure = new Figure(frame);
    this.stepper = new Stepper(frame, labels, () => this.draw());
    this.levels = make(this.stepper.row, "span", { className: "levels" });
    const change = make(frame, "p", { className: "change" });
    this.change = make(change, "b");
    this.effect = make(change, "span");
  }

  show(data) {
    Object.assign(this, { data, whole: JSON.parse(data.figure) });
    this.draw();
  }

  draw() {
    const { data, whole, stepper } = this;
    const round = data.rounds[Math.min(stepper.place, data.rounds.length) - 1];
    for (const name of ["headline", "uncertainty", "levels", "effect"]) this[name].textContent = round[name];
    this.change.textContent = `${data.change} `;
    this.figure.show(data, { ...whole, data: upToRound(whole.data, stepper.place) });
  }
}

export default function ({ parentElement, data, setStateValue }) {
  const player = (parentElement.player ??= new Player(parentElement, data.labels));
  player.stepper.update(data, setStateValue);
  update(data, (latest) => player.show(latest));
}

// The browser counts the presses and sends the place to go to, never "one more". So no press is
// lost or doubled, however late the server answers.
const PLAY_MILLISECONDS = 600;
const ICONS = {
  back: "M6 6h2v12H6zm3.5 6 8.5 6V6z",
  forward: "M6 18l8.5-6L6 6zM16 6h2v12h-2z",
  play: "M8 5v14l11-7z",
  pause: "M6 5h4v14H6zm8 0h4v14h-4z",
  reset: "M12 5V1L7 6l5 5V7a6 6 0 1 1-6 6H4a8 8 0 1 0 8-8z",
};

class Stepper {
  constructor(parent, labels, onMove) {
    this.onMove = onMove;
    const actions = {
      back: () => this.go(this.place - 1),
      forward: () => this.go(this.place + 1),
      play: () => this.go(this.place < this.data.last ? this.place + 1 : this.data.first, true),
      pause: () => this.go(this.place),
      reset: () => this.go(this.data.first),
    };
    this.row = parent.appendChild(document.createElement("div"));
    this.row.className = "stepper";
    this.buttons = {};
    for (const [name, label] of Object.entries(labels)) {
      const button = (this.buttons[name] = this.row.appendChild(document.createElement("button")));
      button.innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`;
      button.append(label);
      button.className = name;
      button.onclick = () => (actions[name](), this.reveal());
    }
    this.caption = this.row.appendChild(document.createElement("output"));
  }

  update(data, send) {
    // A lesson's first step is its prediction, which was made with another button.
    if (!this.data && data.first === 0) requestAnimationFrame(() => this.reveal());
    Object.assign(this, { data, send });
    if (data.answered === this.unanswered) this.unanswered = undefined;
    if (!this.unanswered && !this.playing) this.place = data.place;
    this.place = Math.min(this.place, data.last);
    this.draw();
  }

  go(place, playing = false) {
    if (!this.row.isConnected) return;
    clearTimeout(this.timer);
    place = Math.min(Math.max(place, this.data.first), this.data.last);
    const moved = place !== this.place || this.playing;
    Object.assign(this, { place, playing: playing && place < this.data.last });
    if (this.playing) this.timer = setTimeout(() => this.go(this.place + 1, true), PLAY_MILLISECONDS);
    this.draw();
    this.onMove?.();
    if (!moved) return;
    this.unanswered = `${Math.random()}`;
    this.send("move", { id: this.unanswered, place, playing: this.playing });
  }

  // On a phone, the chart that a press changes may be off the screen.
  reveal() {
    this.row.closest(".st-key-revealed, .player")?.scrollIntoView({ block: "nearest" });
  }

  draw() {
    const { first, last, noun } = this.data;
    const disabled = {
      back: this.place <= first,
      forward: this.place >= last,
      play: this.playing || first === last,
      pause: !this.playing,
      reset: this.place <= first,
    };
    for (const [name, button] of Object.entries(this.buttons)) button.disabled = disabled[name];
    this.caption.textContent = noun && this.place ? `${noun} ${this.place} of ${last}` : "";
  }

  onKey = (event) => {
    const button = this.buttons[{ ArrowLeft: "back", ArrowRight: "forward" }[event.key]];
    const modified = event.altKey || event.ctrlKey || event.metaKey;
    if (this.data.arrows && !modified && !event.target.closest("input, textarea")) button?.click();
  };
}

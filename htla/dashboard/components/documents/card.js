// One document of the sample at a time, with a button and a key for each class. Where a document
// may have several labels, those toggle their classes, and Enter confirms.
const KEYS = "1234567890abcdefghijklmnopqrstuvwxyz";
const [SEPARATOR, NO_CLASS] = ["; ", "none"];

class Card {
  element = Object.assign(document.createElement("div"), { className: "editor-card" });
  text = make(this.element, "p", { dir: "auto" });
  choices = make(this.element, "div", { className: "editor-choices" });
  foot = make(this.element, "div", { className: "editor-foot" });
  back = make(this.foot, "button", { textContent: "← Previous" });
  forward = make(this.foot, "button", { textContent: "Next →" });
  skip = make(this.foot, "button");
  status = make(this.foot, "output", { dir: "auto" });

  constructor(project, outbox) {
    Object.assign(this, { project, outbox });
    this.element.dataset.project = project;
    this.back.onclick = () => this.step(-1);
    this.forward.onclick = () => this.step(1);
    this.skip.onclick = ({ detail }) => detail > 1 || this.send({ skip: !this.row.skipped });
  }

  update({ rows, classes, several }) {
    Object.assign(this, { rows, classes, several });
    this.id = (this.row ?? this.nextOpen())?.id;
    if (this.listed === (this.listed = JSON.stringify([classes, several]))) return;
    this.choices.replaceChildren();
    classes.forEach((name, index) => {
      const button = make(this.choices, "button", { ariaLabel: name });
      make(button, "kbd", { textContent: KEYS[index] ?? "" });
      make(button, "span", { textContent: name, dir: "auto" });
      // A double click's second half would label a document that nobody has read.
      button.onclick = ({ detail }) => detail > 1 || this.choose(name);
    });
    this.confirm = several ? make(this.choices, "button", { className: "editor-confirm" }) : undefined;
    if (several) this.confirm.onclick = ({ detail }) => detail > 1 || this.label(this.draft);
  }

  // Rows come and go, so the card keeps its document's id. It has none only when no row is open.
  get place() {
    const place = this.rows.findIndex(({ id }) => id === this.id);
    return place < 0 ? this.rows.length : place;
  }

  get row() {
    return this.rows[this.place];
  }

  key(row) {
    return `${this.project}:${row.id}`;
  }

  // The row as it will be once its edit is saved.
  expected(row) {
    const edit = this.outbox.edits.get(this.key(row));
    return { text: edit?.text ?? row.text, skipped: edit?.skip ?? row.skipped };
  }

  // The classes that are pressed: those toggled for this document, or else those that it has.
  get pressed() {
    if (this.row && this.toggled?.id === this.id) return this.toggled.names;
    const text = this.row && this.expected(this.row).text;
    if (!text || (this.several && text === NO_CLASS)) return [];
    return this.several ? text.split(SEPARATOR) : [text];
  }

  get draft() {
    return [...this.pressed].sort().join(SEPARATOR) || NO_CLASS;
  }

  nextOpen(from = 0) {
    return [...this.rows.slice(from), ...this.rows].find((row) => {
      const { text, skipped } = this.expected(row);
      return !text && !skipped;
    });
  }

  press(event) {
    const { key, target, repeat, ctrlKey, metaKey, altKey } = event;
    if (!this.element.checkVisibility() || ctrlKey || metaKey || altKey) return;
    if (target.closest?.("input:not([type=radio]), textarea, select")) return;
    if (key === "Enter" && this.several) return this.pressEnter(event);
    if (key.length > 1 && target.closest?.("[role=tab], [role=radiogroup]")) return; // They use arrows.
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const name = key.length === 1 && this.classes[KEYS.indexOf(key.toLowerCase())];
    if (name) event.stopPropagation(); // Streamlit has shortcuts on letters.
    if (step) this.step(step);
    else if (name && !repeat) this.choose(name);
  }

  // Any other button that has the focus keeps its own Enter.
  pressEnter(event) {
    const other = event.target.closest?.("button, a, summary");
    if (other && !other.closest(".editor-choices, [role=tab], [role=radiogroup]")) return;
    event.preventDefault();
    if (!event.repeat) this.label(this.draft);
  }

  choose(name) {
    if (!this.several) return this.label(name);
    const others = this.pressed.filter((each) => each !== name);
    this.toggled = { id: this.id, names: this.pressed.includes(name) ? others : [...others, name] };
    this.confirm.focus({ preventScroll: true });
    this.draw();
  }

  label(text) {
    if (this.row) this.send({ text, seen: this.expected(this.row).text });
  }

  send(change) {
    const { row, project, outbox } = this;
    outbox.put(this.key(row), { project, id: row.id, ...change });
    outbox.submit(this.key(row));
    this.last = row.id;
    this.move(change.skip === false ? row : this.nextOpen(this.place));
  }

  step(by) {
    this.move(this.rows[Math.max(this.place + by, 0)] ?? this.nextOpen());
  }

  move(row) {
    this.id = row?.id;
    this.toggled = undefined;
    this.outbox.onChange();
  }

  // After a long text, the page may be scrolled past the start of the next.
  showStart() {
    const margin = parseFloat(getComputedStyle(this.text).scrollMarginTop);
    if (this.text.getBoundingClientRect().top < margin) this.text.scrollIntoView();
  }

  draw() {
    const { row, rows, outbox } = this;
    const { text, skipped } = row ? this.expected(row) : {};
    this.text.textContent = row?.source ?? "The sample is done. See its score under Score.";
    if (this.shown !== (this.shown = this.id)) this.showStart();
    [...this.choices.children].forEach((button, index) => {
      if (button !== this.confirm) button.ariaPressed = this.pressed.includes(this.classes[index]);
      button.disabled = !row;
    });
    if (this.confirm) {
      this.confirm.replaceChildren();
      make(this.confirm, "kbd", { textContent: "Enter" });
      this.confirm.append(this.pressed.length ? "Confirm" : "No class");
    }
    this.back.disabled = !this.place;
    this.forward.disabled = !row || (row === rows.at(-1) && row === this.nextOpen());
    this.skip.hidden = !row || Boolean(text);
    this.skip.textContent = skipped ? "Undo the skip" : this.several ? "Skip" : "Skip: it has no class";
    const last = rows.find(({ id }) => id === this.last);
    const [kind, words] = last ? outbox.describe(this.key(last), last) : ["", ""];
    this.status.className = kind;
    this.status.textContent = last ? `${words} ${last.text && `“${last.source.slice(0, 40)}”: ${last.text}`}` : "";
  }
}

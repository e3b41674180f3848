// One document of the sample at a time, with a button and a key for each class.
const KEYS = "1234567890abcdefghijklmnopqrstuvwxyz";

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
    this.back.onclick = () => this.move(this.place - 1);
    this.forward.onclick = () => this.move(this.place + 1);
    this.skip.onclick = ({ detail }) => detail > 1 || this.send({ skip: !this.row.skipped });
  }

  update({ rows, classes }) {
    const isLonger = rows.length > (this.rows?.length ?? 0);
    Object.assign(this, { rows, classes });
    if (isLonger || this.place > rows.length) this.place = this.nextOpen();
    if (this.listed === (this.listed = JSON.stringify(classes))) return;
    this.choices.replaceChildren();
    classes.forEach((name, index) => {
      const button = make(this.choices, "button", { ariaLabel: name });
      make(button, "kbd", { textContent: KEYS[index] ?? "" });
      make(button, "span", { textContent: name, dir: "auto" });
      // A double click's second half would label a document that nobody has read.
      button.onclick = ({ detail }) => detail > 1 || this.label(name);
    });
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

  nextOpen(from = 0) {
    const open = this.rows.map((row) => this.expected(row)).map(({ text, skipped }) => !text && !skipped);
    const places = [open.indexOf(true, from), open.indexOf(true), open.length];
    return places.find((place) => place >= 0);
  }

  press(event) {
    const { key, target, repeat, ctrlKey, metaKey, altKey } = event;
    if (!this.element.checkVisibility() || ctrlKey || metaKey || altKey) return;
    if (target.closest?.("input:not([type=radio]), textarea, select")) return;
    if (key.length > 1 && target.closest?.("[role=tab], [role=radiogroup]")) return; // They use arrows.
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const name = key.length === 1 && this.classes[KEYS.indexOf(key.toLowerCase())];
    if (name) event.stopPropagation(); // Streamlit has shortcuts on letters.
    if (step) this.move(this.place + step);
    else if (name && !repeat) this.label(name);
  }

  label(text) {
    if (this.row) this.send({ text, seen: this.expected(this.row).text });
  }

  send(change) {
    const { row, project, outbox } = this;
    outbox.put(this.key(row), { project, id: row.id, ...change });
    outbox.submit(this.key(row));
    this.last = row.id;
    this.move(change.skip === false ? this.place : this.nextOpen(this.place));
  }

  move(place) {
    this.place = Math.min(Math.max(place, 0), this.rows.length);
    this.outbox.onChange();
  }

  draw() {
    const { row, rows, outbox } = this;
    const { text, skipped } = row ? this.expected(row) : {};
    const isDone = this.nextOpen() === rows.length;
    this.text.textContent = row?.source ?? (isDone ? "The sample is done. See its score under Score." : "The end.");
    [...this.choices.children].forEach((button, index) => {
      button.ariaPressed = this.classes[index] === text;
      button.disabled = !row;
    });
    this.back.disabled = !this.place;
    this.forward.disabled = !row;
    this.skip.hidden = !row || Boolean(text);
    this.skip.textContent = skipped ? "Undo the skip" : "Skip: it has no class";
    const last = rows.find(({ id }) => id === this.last);
    const [kind, words] = last ? outbox.describe(this.key(last), last) : ["", ""];
    this.status.className = kind;
    this.status.textContent = last ? `${words} ${last.text && `“${last.source.slice(0, 40)}”: ${last.text}`}` : "";
  }
}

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
    this.back.onclick = () => this.step(-1);
    this.forward.onclick = () => this.step(1);
    this.skip.onclick = ({ detail }) => detail > 1 || this.send({ skip: !this.row.skipped });
  }

  update({ rows, classes }) {
    Object.assign(this, { rows, classes });
    this.id = (this.row ?? this.nextOpen())?.id;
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
    if (key.length > 1 && target.closest?.("[role=tab], [role=radiogroup]")) return; // They use arrows.
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const name = key.length === 1 && this.classes[KEYS.indexOf(key.toLowerCase())];
    if (name) event.stopPropagation(); // Streamlit has shortcuts on letters.
    if (step) this.step(step);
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
    this.move(change.skip === false ? row : this.nextOpen(this.place));
  }

  step(by) {
    this.move(this.rows[Math.max(this.place + by, 0)] ?? this.nextOpen());
  }

  move(row) {
    this.id = row?.id;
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
      button.ariaPressed = this.classes[index] === text;
      button.disabled = !row;
    });
    this.back.disabled = !this.place;
    this.forward.disabled = !row || (row === rows.at(-1) && row === this.nextOpen());
    this.skip.hidden = !row || Boolean(text);
    this.skip.textContent = skipped ? "Undo the skip" : "Skip: it has no class";
    const last = rows.find(({ id }) => id === this.last);
    const [kind, words] = last ? outbox.describe(this.key(last), last) : ["", ""];
    this.status.className = kind;
    this.status.textContent = last ? `${words} ${last.text && `“${last.source.slice(0, 40)}”: ${last.text}`}` : "";
  }
}

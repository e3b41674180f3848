// Fields for translations and labels, or a `Card` for a sample. Their edits go to the `Outbox`.
class Field {
  constructor(project, { id, source, example, takes_label }, outbox, several) {
    Object.assign(this, { project, id, outbox, key: `${project}:${id}` });
    this.element = Object.assign(document.createElement("div"), { className: "editor-row" });
    this.element.dataset.project = project;
    const isWord = typeof example === "string";
    const text = make(this.element, "p", { textContent: isWord ? "" : source, dir: "auto" });
    if (isWord) make(text, "b", { textContent: source });
    if (example) make(text, "small", { textContent: `As in: ${example}` });
    const side = make(this.element, "div");
    this.isMenu = takes_label && !several;
    const [tag, what] = [this.isMenu ? "select" : "textarea", takes_label ? "Label" : "Translation"];
    this.area = make(side, tag, { dir: "auto", ariaLabel: `${what} of ${id}` });
    if (isWord) this.area.placeholder = "For several, use semicolons. For none, skip.";
    if (takes_label && several) this.area.placeholder = `Classes with semicolons, or ${NO_CLASS}`;
    const foot = make(side, "div", { className: "editor-foot" });
    this.status = make(foot, "output");
    this.skip = make(foot, "button");
    this.earlier = make(side, "div");

    this.area.oninput = () => this.type(this.area.value);
    if (this.isMenu) this.area.onchange = () => this.submit();
    this.area.onblur = () => this.submit();
    this.area.onkeydown = ({ key, ctrlKey, metaKey }) => {
      if (key !== "Enter" || !(ctrlKey || metaKey)) return;
      this.area.blur();
      this.element.nextElementSibling?.querySelector("textarea")?.focus();
    };
    this.skip.onclick = ({ detail }) => {
      if (detail > 1) return;
      outbox.put(this.key, { project, id, skip: !this.row.skipped });
      this.submit();
    };
  }

  type(text) {
    const { project, id, key, outbox } = this;
    const before = outbox.edits.get(key);
    // What this text is typed over, so that the server can tell a change from elsewhere.
    const seen = (before?.token && !before.error ? before.text : before?.seen) ?? this.row.text;
    outbox.put(key, { project, id, text: text.toWellFormed?.() ?? text, seen });
    this.draw();
  }

  submit() {
    this.outbox.submit(this.key);
    this.outbox.onChange();
  }

  draw() {
    const { area, row } = this;
    const edit = this.outbox.edits.get(this.key);
    const text = edit?.text ?? row.text;
    if (this.isMenu && this.offered !== (this.offered = JSON.stringify(this.classes))) {
      area.replaceChildren(...["", ...this.classes].map((name) => new Option(name, name)));
    }
    if (area.value !== text && (!edit || document.activeElement !== area)) area.value = text;
    area.disabled = row.skipped && !text;
    [this.status.className, this.status.textContent] = this.outbox.describe(this.key, row);
    this.skip.textContent = row.skipped ? "Undo the skip" : "Skip";
    this.skip.ariaLabel = `${row.skipped ? "Undo the skip of" : "Skip"} ${row.id}`;
    this.skip.hidden = Boolean(text || row.text);

    if (this.listed === (this.listed = JSON.stringify(row.earlier))) return;
    this.earlier.replaceChildren();
    for (const version of row.earlier) {
      const line = make(this.earlier, "div", { className: "editor-foot" });
      make(line, "span", { textContent: `On record: ${version}`, dir: "auto" });
      make(line, "button", { textContent: "Use this" }).onclick = ({ detail }) => {
        if (detail > 1) return;
        this.type(version);
        this.submit();
      };
    }
  }
}

class Editor {
  fields = new Map();
  root = Object.assign(document.createElement("div"), { className: "editor" });
  list = make(this.root, "div");
  bar = make(this.root, "div");
  count = make(this.bar, "output");
  retry = make(this.bar, "button", { textContent: "Try again" });
  outbox = new Outbox(this.root, () => this.draw());

  constructor() {
    document.addEventListener("keydown", (event) => this.card?.press(event), true);
    this.retry.onclick = () => {
      for (const key of this.outbox.edits.keys()) this.outbox.submit(key);
      this.outbox.flush();
      this.draw();
    };
  }

  update(parent, data, send) {
    if (this.root.parentNode !== parent) this.outbox.visit = undefined; // So that it sends again.
    this.outbox.update(data, send);
    const kept = new Map();
    for (const row of data.as_card ? [] : data.rows) {
      const key = `${data.project}:${row.id}`;
      const field = this.fields.get(key) ?? new Field(data.project, row, this.outbox, data.several);
      kept.set(key, Object.assign(field, { row, classes: data.classes }));
    }
    for (const [key, field] of this.fields) if (!kept.has(key)) field.element.remove();
    this.fields = kept;
    // Moving a field would take the cursor out of it, so only those out of place are moved.
    [...kept.values()].forEach(({ element }, place) => {
      if (this.list.children[place] !== element) this.list.insertBefore(element, this.list.children[place]);
    });
    this.showCard(data);
    if (this.root.parentNode !== parent) parent.appendChild(this.root);
    // A field that is removed gets no blur.
    for (const [key, edit] of this.outbox.edits) {
      if (!edit.token && kept.get(key)?.area !== document.activeElement) this.outbox.submit(key);
    }
    this.draw();
  }

  showCard(data) {
    const isWanted = data.as_card && data.rows.length;
    if (!isWanted || this.card?.project !== data.project) {
      this.card?.element.remove();
      this.card = isWanted ? new Card(data.project, this.outbox) : undefined;
      if (this.card) this.root.prepend(this.card.element);
    }
    this.card?.update(data);
  }

  draw() {
    this.card?.draw();
    for (const field of this.fields.values()) field.draw();
    const { edits, late } = this.outbox;
    const unsaved = [...edits.values()].filter((edit) => edit.error || (late && edit.token)).length;
    const shown = this.card?.rows.map((row) => ({ row, key: this.card.key(row) })) ?? [...this.fields.values()];
    const rows = shown.filter(({ row }) => !row.skipped);
    const saved = rows.filter(({ row, key }) => row.text && !edits.has(key)).length;
    this.bar.className = `editor-foot editor-bar ${unsaved ? "unsaved" : ""}`;
    this.bar.hidden = !unsaved && !rows.length;
    this.retry.hidden = !unsaved;
    const byKey = this.card?.several ? "Keys toggle the classes, and Enter confirms." : "A class's key labels the document.";
    this.count.textContent = unsaved
      ? `Not saved: ${unsaved}. The text stays in this browser until it is.`
      : `${saved} of ${rows.length} saved. ${this.card ? byKey : "Ctrl+Enter goes to the next field."}`;
  }
}

export default function ({ parentElement, data, setStateValue }) {
  (window.htlaEditor ??= new Editor()).update(parentElement, data, setStateValue);
}

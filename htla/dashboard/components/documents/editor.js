// Fields for translations. A text is kept in the browser as it is typed, sent when its field is
// left, and sent again until the server has answered. Only that answer makes it "Saved".
const PREFIX = "htla-draft:";
const PATIENCE = 4000; // Milliseconds before an edit counts as late, and is sent again.

// The browser may refuse storage. Drafts then last as long as the page.
function storage(use) {
  try {
    return use(localStorage);
  } catch {}
}

function make(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// The edits that the server has not confirmed. It outlives the fields, which Streamlit removes.
class Outbox {
  edits = new Map(); // By project and id. One that has no token is still being typed.
  notes = new Map();
  restored = new Set();

  constructor(root, onChange) {
    Object.assign(this, { root, onChange });
  }

  put(key, edit) {
    this.edits.set(key, edit);
    this.notes.delete(key);
    const { token, error, ...draft } = edit;
    if ("text" in draft) storage((items) => items.setItem(PREFIX + key, JSON.stringify(draft)));
  }

  submit(key) {
    const edit = this.edits.get(key);
    if (!edit || (edit.token && !edit.error)) return;
    Object.assign(edit, { token: `${Math.random()}`, error: undefined });
    this.flush();
  }

  get waiting() {
    return [...this.edits.values()].filter((edit) => edit.token && !edit.error);
  }

  flush(patience = PATIENCE) {
    clearTimeout(this.timer);
    if (!this.waiting.length) return;
    this.send("outbox", { edits: this.waiting.map((edit) => ({ ...edit })), attempt: Math.random() });
    this.timer = setTimeout(() => {
      // With no component nothing would answer. The next update sends it.
      if (!this.root.isConnected) return (this.visit = undefined);
      this.late = true;
      this.flush(Math.min(2 * patience, 4 * PATIENCE));
      this.onChange();
    }, patience);
  }

  update({ answers, projects, visit }, send) {
    const mustSend = visit !== this.visit; // A restarted server knows nothing of what was sent.
    Object.assign(this, { visit, send });
    for (const [key, edit] of this.edits) {
      if (answers[edit.token]) this.settle(key, edit, answers[edit.token]);
    }
    if (!this.waiting.length) this.late = false;
    const restored = projects.filter((project) => this.restore(project));
    if (mustSend || restored.length) this.flush();
  }

  settle(key, edit, { error, note }) {
    if (error && "text" in edit) return (edit.error = error);
    this.edits.delete(key);
    this.notes.set(key, error ?? note);
    storage((items) => {
      // Another tab may have typed on.
      if (JSON.parse(items.getItem(PREFIX + key)).text === edit.text) items.removeItem(PREFIX + key);
    });
  }

  // Takes up what an earlier visit typed and could not save.
  restore(project) {
    if (this.restored.has(project)) return false;
    this.restored.add(project);
    const names = storage(Object.keys)?.filter((name) => name.startsWith(`${PREFIX}${project}:`));
    for (const name of names ?? []) {
      const draft = JSON.parse(localStorage.getItem(name));
      this.edits.set(name.slice(PREFIX.length), { ...draft, token: `${Math.random()}` });
    }
    return names?.length;
  }
}

class Field {
  constructor(project, { id, source }, outbox) {
    Object.assign(this, { project, id, outbox, key: `${project}:${id}` });
    this.element = Object.assign(document.createElement("div"), { className: "editor-row" });
    this.element.dataset.project = project;
    make(this.element, "p", { textContent: source, dir: "auto" });
    const side = make(this.element, "div");
    this.area = make(side, "textarea", { dir: "auto", ariaLabel: `Translation of ${id}` });
    const foot = make(side, "div", { className: "editor-foot" });
    this.status = make(foot, "output");
    this.skip = make(foot, "button");
    this.earlier = make(side, "div");

    this.area.oninput = () => this.type(this.area.value);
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

  describe(edit) {
    const { text, skipped } = this.row;
    const note = this.outbox.notes.get(this.key) ?? "";
    if (!edit) return text ? ["saved", `✓ Saved. ${note}`] : ["", `${skipped ? "Skipped." : ""} ${note}`];
    if (edit.error) return ["unsaved", `Not saved. ${edit.error}`];
    if (!edit.token) return ["", "It is saved when you leave the field."];
    return this.outbox.late ? ["unsaved", "Not saved yet: the server does not answer."] : ["", "Saving…"];
  }

  draw() {
    const { area, row } = this;
    const edit = this.outbox.edits.get(this.key);
    const text = edit?.text ?? row.text;
    if (area.value !== text && (!edit || document.activeElement !== area)) area.value = text;
    area.disabled = row.skipped && !text;
    [this.status.className, this.status.textContent] = this.describe(edit);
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
    for (const row of data.rows) {
      const key = `${data.project}:${row.id}`;
      const field = this.fields.get(key) ?? new Field(data.project, row, this.outbox);
      kept.set(key, Object.assign(field, { row }));
    }
    for (const [key, field] of this.fields) if (!kept.has(key)) field.element.remove();
    this.fields = kept;
    // Moving a field would take the cursor out of it, so only those out of place are moved.
    [...kept.values()].forEach(({ element }, place) => {
      if (this.list.children[place] !== element) this.list.insertBefore(element, this.list.children[place]);
    });
    if (this.root.parentNode !== parent) parent.appendChild(this.root);
    // A field that is removed gets no blur.
    for (const [key, edit] of this.outbox.edits) {
      if (!edit.token && kept.get(key)?.area !== document.activeElement) this.outbox.submit(key);
    }
    this.draw();
  }

  draw() {
    for (const field of this.fields.values()) field.draw();
    const { edits, late } = this.outbox;
    const unsaved = [...edits.values()].filter((edit) => edit.error || (late && edit.token)).length;
    const rows = [...this.fields.values()].filter(({ row }) => !row.skipped);
    const saved = rows.filter(({ row, key }) => row.text && !edits.has(key)).length;
    this.bar.className = `editor-foot editor-bar ${unsaved ? "unsaved" : ""}`;
    this.bar.hidden = !unsaved && !rows.length;
    this.retry.hidden = !unsaved;
    this.count.textContent = unsaved
      ? `Not saved: ${unsaved}. The text stays in this browser until it is.`
      : `${saved} of ${rows.length} saved. Ctrl+Enter goes to the next field.`;
  }
}

export default function ({ parentElement, data, setStateValue }) {
  (window.htlaEditor ??= new Editor()).update(parentElement, data, setStateValue);
}

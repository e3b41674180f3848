// An edit is kept in the browser as it is made, sent when its field is left, and
// sent again until the server has answered. Only that answer makes it "Saved".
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

  // A row's state, as a style and in words.
  describe(key, { text, skipped }) {
    const edit = this.edits.get(key);
    const note = this.notes.get(key) ?? "";
    if (!edit) return text ? ["saved", `✓ Saved. ${note}`] : ["", `${skipped ? "Skipped." : ""} ${note}`];
    if (edit.error) return ["unsaved", `Not saved. ${edit.error}`];
    if (!edit.token) return ["", "It is saved when you leave the field."];
    return this.late ? ["unsaved", "Not saved yet: the server does not answer."] : ["", "Saving…"];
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

// A chart's PNG and SVG buttons. Streamlit does not expose Plotly, so they press its camera.
window.htlaSave ??= ({ target }) => {
  const format = target.dataset?.save;
  if (!format) return;
  const chart = target.closest('[class*="st-key-figure-"]').querySelector(".js-plotly-plot");
  chart._context.toImageButtonOptions = { format, filename: "htla-chart", scale: 2 };
  chart.querySelector('.modebar-btn[data-title^="Download plot"]').click();
  chart._context.toImageButtonOptions = {};
};
document.addEventListener("click", window.htlaSave);

// A double click is one click. Its second half would land on whatever the first one drew.
window.htlaOneClick ??= (event) => {
  if (event.detail > 1 && event.target.closest(".stButton, .stFormSubmitButton")) {
    event.stopImmediatePropagation();
  }
};
addEventListener("click", window.htlaOneClick, true);

// Saves a CSV file that came in the page, once for each click. A redraw brings the same file
// again, and the page's timer can report one click twice.
window.htlaFiles ??= { seen: new Set(), awaited: false };
window.htlaAwait ??= ({ target }) => {
  htlaFiles.awaited ||= Boolean(target.closest(".st-key-download button"));
};
document.addEventListener("click", window.htlaAwait, true);
window.htlaHandOver ??= (id, download, base64) => {
  const wanted = htlaFiles.awaited && !htlaFiles.seen.has(id);
  htlaFiles.seen.add(id);
  if (!wanted) return;
  htlaFiles.awaited = false;
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download }).click();
};

// The explorer file takes minutes, and then saves itself: once, for the click that asked for it.
window.htlaAwaitExplorer ??= ({ target }) => {
  htlaFiles.explorer ||= Boolean(target.closest(".st-key-explore button"));
};
document.addEventListener("click", window.htlaAwaitExplorer, true);
window.htlaSaveExplorer ??= () => {
  if (!htlaFiles.explorer) return;
  const button = document.querySelector(".st-key-explorer .stDownloadButton button");
  if (!button) return requestAnimationFrame(htlaSaveExplorer);
  htlaFiles.explorer = false;
  button.click();
};

// Streamlit ignores a link to the page that is open, so from a lesson this leads to the list.
window.htlaToLessons ??= ({ target }) => {
  if (!target.closest("a")?.pathname.endsWith("/lessons")) return;
  setTimeout(() => document.querySelector(".st-key-all-lessons button")?.click());
};
document.addEventListener("click", window.htlaToLessons, true);

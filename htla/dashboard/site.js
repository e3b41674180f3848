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
  const buttons = ".stButton, .stFormSubmitButton, .stDownloadButton";
  if (event.detail > 1 && event.target.closest(buttons)) event.stopImmediatePropagation();
};
addEventListener("click", window.htlaOneClick, true);

// The explorer file takes minutes, and then saves itself: once, for the click that asked for it.
window.htlaAwaitExplorer ??= ({ target }) => {
  window.htlaWantsExplorer ||= Boolean(target.closest(".st-key-explore button"));
};
document.addEventListener("click", window.htlaAwaitExplorer, true);
window.htlaSaveExplorer ??= () => {
  if (!window.htlaWantsExplorer) return;
  const button = document.querySelector(".st-key-explorer .stDownloadButton button");
  if (!button) return requestAnimationFrame(htlaSaveExplorer);
  window.htlaWantsExplorer = false;
  button.click();
};

// Streamlit ignores a link to the page that is open, so from a lesson this leads to the list.
window.htlaToLessons ??= ({ target }) => {
  if (!target.closest("a")?.pathname.endsWith("/lessons")) return;
  setTimeout(() => document.querySelector(".st-key-all-lessons button")?.click());
};
document.addEventListener("click", window.htlaToLessons, true);

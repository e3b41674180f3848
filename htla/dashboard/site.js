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

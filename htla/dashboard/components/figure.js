// A Plotly figure in Streamlit's theme, with buttons that save it. A new one redraws it in place.
function loadPlotly(address) {
  return (window.htlaPlotly ??= new Promise((resolve) => {
    const onload = () => resolve(window.Plotly);
    document.head.append(Object.assign(document.createElement("script"), { src: address, onload }));
  }));
}

function make(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

class Figure {
  constructor(parent) {
    const frame = make(parent, "div", { className: "figure" });
    this.plot = make(frame, "div", { role: "img" });
    const buttons = make(frame, "span", { className: "save" });
    for (const kind of ["PNG", "SVG"]) {
      const ariaLabel = `Save the chart as ${kind}`;
      make(buttons, "button", { textContent: kind, ariaLabel, onclick: () => this.save(kind) });
    }
    const observer = new ResizeObserver(() => this.plot.data && this.plot.offsetWidth && this.draw());
    for (const each of [frame, parent.closest(".st-key-slide"), document.body]) if (each) observer.observe(each);
  }

  async show({ plotly, height, description }, figure) {
    Object.assign(this, { figure, height });
    if (height) this.plot.style.height = `${height}px`;
    this.plot.ariaLabel = description;
    this.Plotly ??= await loadPlotly(plotly);
    this.draw();
  }

  draw() {
    const { figure, plot } = this;
    if (!plot.isConnected) return;
    const height = this.height ?? this.fillWindow();
    const width = Math.floor(plot.getBoundingClientRect().width);
    const layout = { ...figure.layout, height, width, template: this.template() };
    const text = JSON.stringify({ data: figure.data, layout, config: { displayModeBar: false } });
    if (text === this.drawn) return;
    this.drawn = text;
    this.Plotly.react(plot, JSON.parse(text)); // A copy, since Plotly writes to it.
  }

  // The height at which the slide around the chart ends where the window does.
  fillWindow() {
    const slide = this.plot.closest(".st-key-slide");
    const bottom = slide.getBoundingClientRect().bottom + slide.closest(".stMain").scrollTop;
    const height = Math.max(Math.floor(this.plot.offsetHeight + innerHeight - bottom - 12), 240);
    this.plot.style.height = `${height}px`;
    return height;
  }

  template() {
    const style = getComputedStyle(this.plot);
    const [color, bgcolor, grid, family] = ["text-color", "background-color", "border-color", "font"]
      .map((name) => style.getPropertyValue(`--st-${name}`));
    // With no use for a drag, a swipe over the chart scrolls the page.
    const axis = { automargin: true, fixedrange: true, ticklabelstandoff: 5, gridcolor: grid, zerolinecolor: grid };
    const title = { standoff: 12, font: { size: 14 } };
    return {
      layout: {
        font: { color, family, size: 13 },
        paper_bgcolor: bgcolor,
        plot_bgcolor: bgcolor,
        hoverlabel: { bgcolor, bordercolor: grid, font: { color } },
        dragmode: false,
        xaxis: { ...axis, title, showgrid: false, zeroline: false },
        yaxis: { ...axis, title },
      },
    };
  }

  save(kind) {
    this.Plotly.downloadImage(this.plot, { format: kind.toLowerCase(), filename: "htla-chart", scale: 2 });
  }
}

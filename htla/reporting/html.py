"""Self-contained HTML that opens offline and prints well. All text goes through `tag`."""

import html
from collections.abc import Iterable

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

# The width fits A4 and Letter, since Plotly does not redraw for the printer.
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 680px; margin: 2em auto; padding: 0 1em; }
table { border-collapse: collapse; }
th, td { padding: 0.2em 0.6em; border-bottom: 1px solid #ccc; text-align: left; }
pre, td, p, h1 { white-space: pre-wrap; overflow-wrap: anywhere; }
figure { margin: 0; }
section, figure, table { break-inside: avoid; }
h2, h3 { break-after: avoid; }
@page { margin: 12mm; }
@media print { body { margin: 0 auto; } button, .modebar { display: none; } }
"""
_SAVE = """
document.addEventListener("click", ({target}) => {
  if (!target.dataset.save) return;
  const chart = target.closest("figure").querySelector(".js-plotly-plot");
  Plotly.downloadImage(chart, {format: target.dataset.save, filename: "htla-chart", scale: 2});
});
"""
SAVE_BUTTONS = "".join(
    f'<button data-save="{kind.lower()}" aria-label="Save the chart as {kind}">{kind}</button>'
    for kind in ("PNG", "SVG")
)


def page(title: str, pieces: Iterable[str]) -> str:
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{tag('title', title)}<style>{_STYLE}</style>"
        f"<script>{get_plotlyjs()}</script><script>{_SAVE}</script>"
        f"{tag('h1', title)}{''.join(pieces)}</html>"
    )


def tag(name: str, text: str) -> str:
    return f"<{name}>{html.escape(text)}</{name}>"


def text(*sentences: str) -> str:
    return tag("p", " ".join(sentences)) if sentences else ""


def table(rows: pd.DataFrame) -> str:
    return str(rows.to_html(index=False, border=0, escape=True))


def figure(chart: go.Figure) -> str:
    chart.update_layout(template="plotly_white", height=340)
    drawn = chart.to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False})
    return f"<figure>{drawn}{SAVE_BUTTONS}</figure>"

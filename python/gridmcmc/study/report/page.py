"""A comparison as one HTML page that has no scripts and loads nothing."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from html import escape

from gridmcmc.study.comparison import Comparison, group_label
from gridmcmc.study.intervals import MEASURES, Interval, StudyEstimate
from gridmcmc.study.predictions import CEILING
from gridmcmc.study.report.text import READINGS, SIMULATED, TITLES, notes, sample, verdict

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: white; margin: 0 }
main { max-width: 62rem; margin: auto; padding: 0 1rem 3rem; overflow-wrap: break-word }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #ccc }
.simulated { position: sticky; top: 0; margin: 0; padding: .5rem; background: #b3261e;
  color: white; font-weight: bold; text-align: center }
.table { overflow-x: auto; margin: 1.2rem 0 }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
caption { text-align: left; font-weight: bold }
th, td { padding: .2rem .5rem; border-bottom: 1px solid #ddd; text-align: right }
td { white-space: nowrap }
th:first-child { text-align: left; min-width: 7.5em }
.best { background: #e3f1fa }
img { display: block; max-width: 100%; margin: 1rem 0 }
summary { cursor: pointer; margin: .6rem 0 }
"""


def report_page(
    comparison: Comparison, figures: Mapping[str, bytes], trial_pages: Sequence[bytes], more: int
) -> str:
    """Figures are SVG. `more` counts the pages of trials that are only beside the report."""
    title = "Model comparison" + " on simulated responses" * comparison.simulated
    parts = [
        f"<h1>{title}</h1>",
        _list(
            f"{group_label(comparison, name)} ({sample(result)}). {verdict(result)}"
            for name, result in comparison.conditions.items()
        ),
        _image(comparison, figures["scores"], "The scores of the tables below, with intervals"),
        "<p>The verdicts rest on the intervals of paired differences, in the tables below. Those "
        "can exclude zero where the intervals of two scores overlap.</p>",
        "<h2>Scores</h2>",
        *(_condition(comparison, name) for name in comparison.conditions),
        "<h2>Top-choice agreement (the paper's Table 1)</h2>",
        _image(comparison, figures["table1-agreement"], "Top-choice agreement of every pair"),
        "<h2>Hellinger distance (the paper's Table 2)</h2>",
        _distances(comparison),
        _image(comparison, figures["table2-hellinger"], "Hellinger distance of every pair"),
        "<h2>Trials (the paper's Figure 4)</h2>",
        "<p>The trials on which the models differ most, at most one a concept.</p>",
        _image(comparison, figures["figure4-trials"], "Bars under the queries of some trials"),
        "<details><summary>All trials</summary>",
        *(_image(comparison, page, "Bars under the queries of trials") for page in trial_pages),
        f"<p>{more} more pages are beside this report.</p>" * bool(more),
        "</details>",
        "<h2>Method, and what was left out</h2>",
        _list(notes(comparison)),
    ]
    lines = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>{_STYLE}</style></head><body>",
        f'<p class="simulated">{SIMULATED}</p>' * comparison.simulated,
        "<main>",
        *parts,
        "</main></body></html>\n",
    ]
    return "\n".join(lines)


def _condition(comparison: Comparison, name: str) -> str:
    result, label = comparison.conditions[name], group_label(comparison, name)
    over = ["95% over participants", "95% over concepts"]
    tables = []
    for measure in MEASURES:
        fitted = measure == "log_likelihood"
        header = ["model", "score", *over, f"minus {result.best}", *over]
        rows = [
            [
                model,
                *_cells(getattr(score, measure)),
                *(["–"] * 3 if model == result.best else _cells(score.minus_best[measure])),
                *[f"{score.lapse:.3f}", f"{score.temperature:.2f}"] * fitted,
            ]
            for model, score in result.scores.items()
        ]
        header += ["lapse", "temperature"] * fitted
        ceiling = _number(getattr(result.ceiling, measure, None))
        rows.append([CEILING, ceiling, *[""] * (len(header) - 2)])
        caption = f"{TITLES[measure]} ({READINGS[measure]}), {label}"
        tables.append(_table(caption, header, rows, result.best))
    return (
        f"<h3>{escape(label)}</h3><p>{escape(verdict(result))}</p>{tables[0]}<details>"
        f"<summary>Intervals of the paper's two measures</summary>{''.join(tables[1:])}</details>"
    )


def _distances(comparison: Comparison) -> str:
    results = list(comparison.conditions.values())
    rows = [
        [model, *(_number(result.scores[model].hellinger.value) for result in results)]
        for model in results[0].scores
    ]
    rows.append([CEILING, *(_number(r.ceiling.hellinger if r.ceiling else None) for r in results)])
    header = ["model", *(group_label(comparison, name) for name in comparison.conditions)]
    return _table("Mean over trials; lower is better", header, rows)


def _cells(estimate: StudyEstimate) -> list[str]:
    def span(ends: Interval | None) -> str:
        return "–" if ends is None else " to ".join(map(_number, ends))

    return [_number(estimate.value), span(estimate.over_participants), span(estimate.over_concepts)]


def _number(value: float | None) -> str:
    return "–" if value is None else f"{value:z.3f}".replace("-", "−")


def _table(
    caption: str, header: Sequence[str], rows: Iterable[Sequence[str]], marked: str | None = None
) -> str:
    lines = ["<tr>" + "".join(f'<th scope="col">{escape(cell)}</th>' for cell in header) + "</tr>"]
    for name, *cells in rows:
        start = '<tr class="best">' if name == marked else "<tr>"
        values = "".join(f"<td>{escape(cell)}</td>" for cell in cells)
        lines.append(f'{start}<th scope="row">{escape(name)}</th>{values}</tr>')
    body = "\n".join(lines)
    return f'<div class="table"><table><caption>{escape(caption)}</caption>{body}</table></div>'


def _list(items: Iterable[str]) -> str:
    return "<ul>" + "".join(f"<li>{escape(item)}</li>" for item in items) + "</ul>"


def _image(comparison: Comparison, svg: bytes, description: str) -> str:
    # As an image, a figure shares no ids or styles with the page.
    source = "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
    return f'<img alt="{"Simulated. " * comparison.simulated}{description}" src="{source}">'

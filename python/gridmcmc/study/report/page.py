"""A comparison as one HTML page that has no scripts and loads nothing."""

import base64
from collections.abc import Mapping, Sequence

from gridmcmc.files.pages import render_page
from gridmcmc.files.storage import strict_json
from gridmcmc.study.comparison import measures
from gridmcmc.study.comparison.run import Comparison, groups_of
from gridmcmc.study.report import text


def report_page(comparison: Comparison, figures: Mapping[str, Sequence[bytes]], more: int) -> str:
    """Each figure is one or more SVG files. `more` counts the pages of trials that are left out."""
    return render_page(
        "report/report.html",
        comparison=comparison,
        predictions=comparison.predictions,
        groups=groups_of(comparison),
        figures={name: list(map(_address, parts)) for name, parts in figures.items()},
        more_pages=more,
        text=text,
        measures=measures,
        number=_number,
        as_json=strict_json,
    )


def _number(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{value:z.{digits}f}".replace("-", "−")


def _address(svg: bytes) -> str:
    # As an image, a figure shares no ids or styles with the page.
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()

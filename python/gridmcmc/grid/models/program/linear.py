"""A grammar's evidence as a sum whose weights are the prior, so that it is found once for a fit.

Successors and lengths act only through the templates, and P(images | template) is exact. Weights
of directions and sizes act on single programs, so there the sum runs over draws from the posterior
under the weights that the fit starts from.
"""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

from gridmcmc import _core
from gridmcmc.grid.images.image import SMALL_SIDE, Images
from gridmcmc.grid.models.parameters import (
    LinearForm,
    Slopes,
    by_differences,
    once_for_mirror_images,
    weights_of,
)
from gridmcmc.grid.models.program.grammar import DIRECTIONS, Grammar
from gridmcmc.grid.models.program.language import Language
from gridmcmc.grid.models.settings import Settings
from gridmcmc.options import no_progress
from gridmcmc.stats.arrays import Floats, sum_by
from gridmcmc.stats.parameters import Parameter, Values

Solve = Callable[[Images, Settings], "_core.ProgramGraph | _core.Summary | None"]

_VALUE_TABLES = ("directions", "sizes", "stamps")
_ALL_DRAWS, _MOST_DRAWS, _FEWEST_DRAWS = 2_000_000, 4000, 32
_SETS_AT_ONCE = 64


def grammar_parameters(language: Language) -> dict[str, Parameter]:
    grammar = language.grammar
    found: dict[str, Parameter] = {}
    for earlier, row in grammar.successors.items():
        found |= weights_of(f"successors.{earlier}", row)
    found |= weights_of(
        "lengths", {str(n): w for n, w in enumerate(grammar._weights_by_length(), 1)}
    )
    given = {"directions": grammar.direction_weights, "stamps": grammar.stamp_weights}
    given |= {f"sizes.{action}": row for action, row in grammar.size_weights.items()}
    used = {action for row in grammar.successors.values() for action in row}
    tables: dict[str, dict[str, float]] = {}
    for text in language.core.action_texts()[1:]:
        for table, value in _values_of(text) if text.partition("(")[0] in used else ():
            tables.setdefault(table, {})[value] = given.get(table, {}).get(value, 1.0)
    for table, row in tables.items():
        found |= weights_of(table, row, is_optional=True)
    return found


def with_weights(grammar: Grammar, values: Values) -> Grammar:
    successors = {earlier: dict(row) for earlier, row in grammar.successors.items()}
    sizes = {action: dict(row) for action, row in grammar.size_weights.items()}
    tables: dict[str, dict[str, float]] = {
        "lengths": {str(n): w for n, w in enumerate(grammar._weights_by_length(), 1)},
        "directions": dict(grammar.direction_weights),
        "stamps": dict(grammar.stamp_weights),
    }
    for name, value in values.items():
        table, *row, key = name.split(".")
        rows = successors if table == "successors" else sizes
        (rows.setdefault(row[0], {}) if row else tables[table])[key] = value
    return replace(
        grammar,
        successors=successors,
        length_weights=list(tables["lengths"].values()),
        direction_weights=tables["directions"],
        stamp_weights=tables["stamps"],
        size_weights=sizes,
    )


def linear_form(
    language_for: Callable[[Values], Language],
    solve: Solve,
    sets: Sequence[Images],
    free: Sequence[str],
    settings: Settings,
) -> LinearForm:
    start = language_for({})
    templates = {program: index for index, (program, _) in enumerate(start.core.templates())}

    def log_priors(values: Values) -> Floats:
        priors = dict(language_for(values).core.templates())
        return np.array([priors[template] for template in templates])

    def by_template(images: Sequence[Images]) -> LinearForm:
        logs = np.full((len(images), len(templates)), -np.inf)
        for row, (evidence, masses) in enumerate(_each(solve, images, settings, _templates)):
            logs[row, [templates[t] for t, _ in masses]] = [evidence + mass for _, mass in masses]
        return LinearForm.from_table(logs - log_priors({}), by_differences(log_priors))

    if any(name.startswith(_VALUE_TABLES) for name in free):
        return _by_program(start, by_differences(log_priors), solve, sets, settings)
    grammar = start.grammar
    if len(grammar.directions) < len(DIRECTIONS) or grammar.direction_weights or grammar.stamps:
        return by_template(sets)
    # An ADD square hangs from its top left corner, which only the diagonal mirror keeps.
    has_squares = any("ADD" in row for row in grammar.successors.values())
    return once_for_mirror_images(sets, by_template, by_diagonal=has_squares)


def _by_program(
    start: Language,
    weigh_templates: Callable[[Values], tuple[Floats, Slopes]],
    solve: Solve,
    sets: Sequence[Images],
    settings: Settings,
) -> LinearForm:
    count = int(np.clip(_ALL_DRAWS // len(sets), _FEWEST_DRAWS, _MOST_DRAWS))

    def draw(found: Any) -> Any:
        if not isinstance(found, _core.ProgramGraph):
            return found.draws()[0].ravel(), found.templates()
        # A probable set, such as a wholly hidden image, bears on many answers.
        more = int(_ALL_DRAWS / 10 * math.exp(found.log_evidence()))
        return found.draw_programs(count + more, settings.seed), found.templates()

    solved: list[Any] = [
        (value, *(found or ([], []))) for value, found in _each(solve, sets, settings, draw)
    ]
    rows = [np.unique(np.array(drawn, np.uint64), return_counts=True) for _, drawn, _ in solved]
    programs, columns = np.unique(np.concatenate([row[0] for row in rows]), return_inverse=True)
    ends = np.cumsum([0, *(len(row[0]) for row in rows)])

    codes = programs.astype("<u8").view(np.uint8).reshape(-1, SMALL_SIDE)
    texts = start.core.action_texts()
    _, kinds = np.unique([text.partition("(")[0] for text in texts], return_inverse=True)
    shapes = (
        np.array([t for t, _ in start.core.templates()], "<u8")
        .view(np.uint8)
        .reshape(-1, SMALL_SIDE)
    )
    places = {row.tobytes(): index for index, row in enumerate(kinds[shapes])}
    template_of = np.array([places[row.tobytes()] for row in kinds[codes]], int)
    numbers = {template: index for index, (template, _) in enumerate(start.core.templates())}
    logs = np.empty(len(columns))
    for (value, _, masses), (_, times), first, end in zip(
        solved, rows, ends, ends[1:], strict=False
    ):
        # Each template's draws share its known mass.
        own, log_masses = template_of[columns[first:end]], np.full(len(shapes), -np.inf)
        log_masses[[numbers[template] for template, _ in masses]] = [mass for _, mass in masses]
        logs[first:end] = value + log_masses[own] + np.log(times / np.bincount(own, times)[own])
    usual = {name: entry.value for name, entry in grammar_parameters(start).items()}
    names = [[f"{table}.{value}" for table, value in _values_of(text)] for text in texts]

    def code_priors(values: Values) -> Floats:
        weights = np.array(
            [np.prod([values.get(n, usual.get(n, 1)) for n in row]) for row in names]
        )
        return np.asarray(np.log(weights / np.bincount(kinds, weights)[kinds]))

    def weigh(values: Values) -> tuple[Floats, Slopes]:
        of_values = {name: v for name, v in values.items() if name.startswith(_VALUE_TABLES)}
        by_template, template_slopes = weigh_templates(
            {n: v for n, v in values.items() if n not in of_values}
        )
        by_code, code_slopes = by_differences(code_priors)(of_values)

        def slopes(gradient: Floats) -> Values:
            of_codes = sum_by(codes.ravel(), gradient.repeat(SMALL_SIDE), len(texts))
            return {
                **template_slopes(sum_by(template_of, gradient, len(shapes))),
                **code_slopes(of_codes),
            }

        return by_template[template_of] * by_code[codes].prod(1), slopes

    return LinearForm.from_logs(
        logs - np.log(weigh({})[0])[columns], columns, ends, len(programs), weigh
    )


def _values_of(action: str) -> list[tuple[str, str]]:
    """Each value of an action such as GROW(dr,3), with the table that weighs it."""
    name, _, inside = action.removesuffix(")").partition("(")
    *directions, last = inside.split(",")
    if name == "STAMP":
        return [("stamps", last)]
    size = [(f"sizes.{name}", last.partition("x")[0])] if last else []
    return [("directions", direction) for direction in directions] + size


def _templates(found: Any) -> Any:
    return found.templates()


def _each(
    solve: Solve, sets: Sequence[Images], settings: Settings, read: Callable[[Any], Any]
) -> list[tuple[float, Any]]:
    """Each set's log evidence, and what `read` makes of its posterior."""
    alone = replace(settings, threads=1, progress=no_progress)

    def one(images: Images) -> tuple[float, Any]:
        found = solve(images, alone)
        evidence = -np.inf if found is None else np.ravel(found.log_evidence())[0]
        return float(evidence), read(found) if evidence > -np.inf else []

    results: list[tuple[float, Any]] = []
    with ThreadPoolExecutor(settings.threads) as pool:
        step = _SETS_AT_ONCE if settings.method == "exact" else settings.threads
        for first in range(0, len(sets), step):
            settings.progress("solving", first, len(sets))
            results += pool.map(one, sets[first : first + step])
    return results

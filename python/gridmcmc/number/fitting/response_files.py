"""Reading answers from a table: counts, yes/no trials, ratings or free lists."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

import numpy as np

from gridmcmc.errors import InputError, brief, notify
from gridmcmc.number.fitting.responses import Examples, Responses, example_counts
from gridmcmc.number.lists import parse_examples, parse_numbers
from gridmcmc.number.survey import PROMPTS, Prompt, Survey, has_questions, prompt_with, survey_from
from gridmcmc.options import real_number, whole_number
from gridmcmc.storage import PathLike
from gridmcmc.tables.table import Row, Table, read_table

MAX_FIT_N = 150
MAX_FIT_SETS = 2000
MAX_FIT_EXAMPLES = 100
_SURVEY_N, _USUAL_N = 30, 100

_SET_NAMES = ("set", "examples", "prompt")
_VALUE_NAMES = ("response", "rating", "answer")
_GROUP_NAMES = ("room", "group", "fold")
_YES_NO = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
_MISSING = ("", "na", "n/a", "nan", "null", "none")
_EXPECTED = (
    "the columns set, target, yes, no (counts); set, target, response (trials or ratings); "
    "set, answer (free lists); or a question for each prompt"
)


def read_responses(
    path: PathLike, *, n: int | None = None, scale: tuple[float, float] | None = None
) -> Responses:
    """Read people's answers. The columns tell the form; see docs/fitting.md.

    Args:
        path: A CSV, TSV or .xlsx table.
        n: The largest number. By default 100, or 30 for the prompts of Mao's survey.
        scale: The lowest and highest rating. Needed unless ratings run from 0 to 1.
    """
    table = read_table(path, is_header=_is_header, expected=_EXPECTED)
    n = None if n is None else whole_number("n, for a fit,", n, 5, MAX_FIT_N)
    if _is_long(table.header) and "target" in table.header:
        return _judgments(table, n or _USUAL_N, scale)
    if scale is not None:
        raise InputError(f"{path} holds free lists, which have no scale. Leave it out.")
    if _is_long(table.header):
        answers = _long_lists(table, n or _USUAL_N)
    else:
        survey = survey_from(table, False, n or _USUAL_N)
        answers = [(answer.prompt, answer.numbers) for answer in survey.answers]
    from_paper = {prompt.examples for prompt in PROMPTS} >= {p.examples for p, _ in answers}
    small = all(max(numbers, default=0) <= _SURVEY_N for _, numbers in answers)
    return _lists(answers, n or (_SURVEY_N if from_paper and small else _USUAL_N))


def responses_of(survey: Survey) -> Responses:
    n = whole_number("n, for a fit,", survey.n, 5, MAX_FIT_N)
    return _lists([(answer.prompt, answer.numbers) for answer in survey.answers], n)


def _is_long(header: list[str]) -> bool:
    has_values = bool(set(_VALUE_NAMES) & set(header)) or {"target", "yes", "no"} <= set(header)
    return has_values and bool(set(_SET_NAMES) & set(header))


def _is_header(header: list[str]) -> bool:
    return _is_long(header) or has_questions(header)


def _column(table: Table, names: Iterable[str]) -> str:
    """The one of these columns that the table has, or ""."""
    found = [name for name in names if name in table.header]
    if len(found) > 1:
        raise InputError(
            f"{table.path}: it is unclear whether to read {' or '.join(found)}. "
            "Rename the one that is not meant."
        )
    return found[0] if found else ""


@cache
def _examples(text: str, n: int) -> Examples:
    return parse_examples(text, n)


def _judgments(table: Table, n: int, scale: tuple[float, float] | None) -> Responses:
    set_column, group_column = _column(table, _SET_NAMES), _column(table, _GROUP_NAMES)
    value_column = "" if {"yes", "no"} <= set(table.header) else _column(table, _VALUE_NAMES)
    if scale is not None:
        low = real_number("the lowest rating", scale[0], -1e6, 1e6)
        scale = low, real_number("the highest rating", scale[1], low + 1e-6, 1e7)
    totals: dict[Examples, list[list[float]]] = defaultdict(lambda: [[0.0] * n for _ in range(3)])
    groups: dict[Examples, str] = {}
    spellings: dict[Examples, None] = {}
    unanswered = []
    for row in table.rows:
        if value_column and row[value_column].lower() in _MISSING:
            unanswered.append(row.number)
            continue
        with row.at(set_column):
            spelling = _examples(row[set_column], n)
        spellings[spelling], examples = None, tuple(sorted(spelling))
        with row.at("target"):
            targets = _examples(row["target"], n)
            if len(targets) > 1:
                raise InputError(f"{brief(row['target'])} is several numbers. Give each a row.")
        if value_column:
            value = _rating(row, value_column, scale)
            added = (1.0, value, value * value)
        else:
            yes, no = _count(row, "yes"), _count(row, "no")
            added = (yes + no, yes, yes)
        for total, amount in zip(totals[examples], added, strict=True):
            total[targets[0] - 1] += amount
        _note_group(groups, examples, row, group_column)
        _check_size(len(totals), examples)
    _examples.cache_clear()
    if unanswered:
        notify(
            f"{table.path}: {len(unanswered)} rows have no {value_column} and were left out, "
            f"the first being row {unanswered[0]}."
        )
    sets = tuple(examples for examples in totals if any(totals[examples][0]))
    if not sets:
        raise InputError(f"{table.path}: no row has an answer. Check the export.")
    counts, sums, squares = np.array([totals[examples] for examples in sets]).transpose(1, 0, 2)
    places = {tuple(sorted(s)): place for place, s in reversed(list(enumerate(spellings)))}
    return Responses(
        kind="judgments",
        n=n,
        sets=sets,
        positions=tuple(places[examples] for examples in sets),
        counts=counts,
        sums=sums,
        squares=squares,
        groups=tuple(groups[examples] for examples in sets),
        labels=("",) * len(sets),
        lists=((),) * len(sets),
    )


def _note_group(groups: dict[Examples, str], examples: Examples, row: Row, column: str) -> None:
    group = row[column] if column else ""
    if groups.setdefault(examples, group) != group:
        with row.at(column):
            raise InputError(
                f"the set {list(examples)} was in {brief(groups[examples])} before. Each {column} "
                "is held out in turn, so a set can be in one only. Rename the column to ignore it."
            )


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _count(row: Row, column: str) -> float:
    digits = row[column].removesuffix(".0")
    if not digits.isdecimal() or len(digits) > 9:
        with row.at(column):
            raise InputError(f"{brief(row[column])} is not a count. Write a whole number, or 0.")
    return float(digits)


def _rating(row: Row, column: str, scale: tuple[float, float] | None) -> float:
    text = row[column].lower()
    low, high = scale or (0, 1)
    value = _YES_NO[text] if text in _YES_NO else (_number(text) - low) / (high - low)
    if not 0 <= value <= 1:
        with row.at(column):
            raise InputError(
                f"{brief(row[column])} is not yes, no, or a rating from {low:g} to {high:g}. "
                "For another scale give its ends, as in --scale 1 7."
            )
    return value


def _long_lists(table: Table, n: int) -> list[tuple[Prompt, frozenset[int]]]:
    set_column, value_column = _column(table, _SET_NAMES), _column(table, _VALUE_NAMES)
    if value_column == "rating":
        raise InputError(f"{table.path}: ratings need a column named target. Add or rename it.")
    group_column = _column(table, _GROUP_NAMES)
    groups: dict[Examples, str] = {}
    answers = []
    for row in table.rows:
        with row.at(set_column):
            prompt = prompt_with(parse_examples(row[set_column], n))
        _note_group(groups, prompt.examples, row, group_column)
        if group_column:
            prompt = Prompt(prompt.examples, row[group_column], prompt.concept)
        with row.at(value_column):
            answers.append((prompt, frozenset(parse_numbers(row[value_column], n))))
    if value_column == "response" and all(len(numbers) <= 1 for _, numbers in answers):
        raise InputError(
            f"{table.path}: every response is one number, so these may be ratings. If so, name the "
            "column of the rated numbers target. If they are free lists, name this one answer."
        )
    return answers


def _lists(answers: list[tuple[Prompt, frozenset[int]]], n: int) -> Responses:
    by_prompt = defaultdict(list)
    for prompt, numbers in answers:
        if numbers:
            by_prompt[prompt].append(numbers - set(prompt.examples))
            _check_size(len(by_prompt), prompt.examples)
    prompts = [prompt for prompt, lists in by_prompt.items() if any(lists)]
    if not prompts:
        raise InputError("no list names a number beyond its examples. Check the export.")
    sets = tuple(prompt.examples for prompt in prompts)
    lists = tuple(tuple(by_prompt[prompt]) for prompt in prompts)
    sums = example_counts([[x for numbers in some for x in numbers] for some in lists], n)
    counts = (example_counts(sets, n) == 0) * np.array([[float(len(some))] for some in lists])
    labels = tuple("nonsense" if p.concept is None else p.concept and "sensible" for p in prompts)
    return Responses(
        kind="lists",
        n=n,
        sets=sets,
        positions=tuple(range(len(sets))),
        counts=counts,
        sums=sums,
        squares=sums,
        groups=tuple(prompt.room for prompt in prompts),
        labels=labels,
        lists=lists,
    )


def _check_size(set_count: int, examples: Examples) -> None:
    if set_count > MAX_FIT_SETS or len(examples) > MAX_FIT_EXAMPLES:
        raise InputError(
            f"a fit takes at most {MAX_FIT_SETS:,} sets of {MAX_FIT_EXAMPLES} examples. Give fewer."
        )

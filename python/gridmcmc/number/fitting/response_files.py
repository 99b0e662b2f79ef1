"""Reading answers from a table, whose columns tell its form."""

from dataclasses import replace

from gridmcmc.errors import InputError, located
from gridmcmc.files.storage import PathLike, checked_path
from gridmcmc.files.table import Table, read_table
from gridmcmc.number.fitting.columns import (
    SET_NAMES,
    VALUE_NAMES,
)
from gridmcmc.number.fitting.free_lists import listed_by_row, listed_in, responses_from
from gridmcmc.number.fitting.judgments import judgments_from
from gridmcmc.number.fitting.responses import Responses
from gridmcmc.number.fitting.survey import (
    PAPER_N,
    PROMPTS,
    Survey,
    has_questions,
    survey_from,
)
from gridmcmc.number.models.fitted.learners import MAX_FIT_N
from gridmcmc.options import whole_number

_EXPECTED = (
    "the columns set, target, yes, no (counts); set, target, response (trials or ratings); "
    "set, answer (free lists); or a question for each prompt"
)
_USUAL_N = 100


def read_responses(
    path: PathLike, *, n: int | None = None, scale: tuple[float, float] | None = None
) -> Responses:
    """Read people's answers, for `fit` and `evaluate`. The columns tell the form.

    Args:
        path: A CSV, TSV or .xlsx table of counts, yes/no trials, ratings or free lists.
        n: The largest number. By default what a column n says beside free lists; or else 100,
            or 30 for the prompts of Mao's survey.
        scale: The lowest and highest rating. Needed unless ratings run from 0 to 1.
    """
    n = None if n is None else _checked_n(n)
    table = read_table(checked_path(path), is_header=_is_header, expected=_EXPECTED)
    if _is_long(table.header) and "target" in table.header:
        responses = judgments_from(table, n or _USUAL_N, scale)
    elif scale is not None:
        raise InputError(f"{path} holds free lists, which have no scale. Leave it out.")
    else:
        responses = _free_lists(table, n)
    simulated = any(row.get("simulated").lower() in ("true", "1", "yes") for row in table.rows)
    return replace(responses, simulated=simulated)


def responses_of(survey: Survey) -> Responses:
    return responses_from(listed_in(survey), _checked_n(survey.n))


def _checked_n(n: object) -> int:
    return whole_number("n, for a fit,", n, 5, MAX_FIT_N)


def _is_long(header: list[str]) -> bool:
    has_values = bool(set(VALUE_NAMES) & set(header)) or {"target", "yes", "no"} <= set(header)
    return has_values and bool(set(SET_NAMES) & set(header))


def _is_header(header: list[str]) -> bool:
    return _is_long(header) or has_questions(header)


def _free_lists(table: Table, n: int | None) -> Responses:
    if _is_long(table.header):
        n = n or _stated_n(table)
        answers = listed_by_row(table, n or _USUAL_N)
    else:
        answers = listed_in(survey_from(table, False, n or _USUAL_N))
    from_paper = {prompt.examples for prompt in PROMPTS} >= {p.examples for p, _ in answers}
    small = all(max(numbers, default=0) <= PAPER_N for _, numbers in answers)
    with located(table.path):
        return responses_from(answers, n or (PAPER_N if from_paper and small else _USUAL_N))


def _stated_n(table: Table) -> int | None:
    """`gridmcmc responses` writes a study's largest number in every row."""
    stated = {row.get("n").removesuffix(".0") for row in table.rows} - {""}
    if not stated:
        return None
    text = stated.pop()
    with located(f"{table.path}: column 'n'"):
        if stated or not text.isdecimal() or len(text) > 9:
            raise InputError("this is not one largest number for all rows. Give that as --n.")
        return _checked_n(int(text))

"""Reading answers from a table, whose columns tell its form."""

from dataclasses import replace

from gridmcmc.errors import InputError, brief, located
from gridmcmc.files.columns import SIMULATED
from gridmcmc.files.declared import read_declared
from gridmcmc.files.frames import TableSource
from gridmcmc.files.naming import ColumnNames
from gridmcmc.files.table import Row, Table
from gridmcmc.number.columns import LARGEST_NUMBER, SET
from gridmcmc.number.fitting.columns import COUNTS, JUDGMENTS, LISTS, TARGET
from gridmcmc.number.fitting.free_lists import listed_by_row, listed_in, responses_from
from gridmcmc.number.fitting.judgments import judgments_from
from gridmcmc.number.fitting.responses import MAX_FIT_SETS, Responses
from gridmcmc.number.fitting.survey import (
    PAPER_N,
    PROMPTS,
    SURVEY,
    Survey,
    survey_from,
)
from gridmcmc.number.models.fitted.learners import MAX_FIT_N
from gridmcmc.options import as_list, whole_number

_EXPECTED = (
    "the columns set, target, yes, no (counts); set, target, response (trials or ratings); "
    "set, answer (free lists); or a question for each prompt"
)
_USUAL_N = 100


def read_responses(
    path: TableSource,
    *,
    n: int | None = None,
    scale: tuple[float, float] | None = None,
    leave_out: tuple[int, int] | None = None,
    columns: ColumnNames = None,
) -> Responses:
    """Read people's answers, for `fit` and `evaluate`. The columns tell the form.

    Args:
        path: A CSV, TSV or .xlsx file, or a DataFrame, of counts, yes/no trials, ratings or free
            lists. A column `participant` says who answered.
        n: The largest number. By default what a column n says beside free lists; or else 100,
            or 30 for the prompts of Mao's survey.
        scale: The lowest and highest rating. Needed unless ratings run from 0 to 1.
        leave_out: (3, 5) leaves out the third of every five sets, in the order of the table.
        columns: Other names of columns by their role, such as {"participant": "code"}, and under
            "ignore" those to pass over.

    Returns:
        The answers, summed by set and number.

    Example:
        >>> import pandas
        >>> ratings = pandas.DataFrame({"set": "2 4", "target": [6, 7], "rating": [7, 1]})
        >>> gridmcmc.number.read_responses(ratings, n=10, scale=(1, 7))
        <Responses: judgments on 1..10 for 1 sets>
    """
    n = None if n is None else _checked_n(n)
    table, _ = read_declared(path, [COUNTS, JUDGMENTS, LISTS, SURVEY], columns, expected=_EXPECTED)
    if leave_out is not None:
        table.rows = _without_sets(table, leave_out)
    if table.has(TARGET):
        responses = replace(judgments_from(table, n or _USUAL_N, scale), _is_n_assumed=n is None)
    elif scale is not None:
        raise InputError(f"{table.path} holds free lists, which have no scale. Leave it out.")
    else:
        responses = _free_lists(table, n)
    return replace(responses, simulated=any(row[SIMULATED] for row in table.rows))


def _without_sets(table: Table, leave_out: tuple[int, int]) -> list[Row]:
    pair = as_list("leave_out", leave_out, 2)
    if len(pair) != 2:
        raise InputError(f"leave_out is {brief(leave_out)}. For the third of every five, give 3 5.")
    every = whole_number("the second number of leave_out", pair[1], 2, MAX_FIT_SETS)
    first = whole_number("the first number of leave_out", pair[0], 1, every)
    if not table.has(SET):
        raise InputError(f"{table.path} has a column for each prompt. Delete those to leave out.")
    places: dict[str, int] = {}
    return [
        row
        for row in table.rows
        if places.setdefault(row.text(SET), len(places)) % every != first - 1
    ]


def responses_of(survey: Survey) -> Responses:
    return responses_from(listed_in(survey), _checked_n(survey.n))


def _checked_n(n: object) -> int:
    return whole_number("n, for a fit,", n, 5, MAX_FIT_N)


def _free_lists(table: Table, n: int | None) -> Responses:
    if table.has(SET):
        n = n or _stated_n(table)
        answers = listed_by_row(table, n or _USUAL_N)
    else:
        answers = listed_in(survey_from(table, False, n or _USUAL_N))
    from_paper = {prompt.examples for prompt in PROMPTS} >= {p.examples for p, *_ in answers}
    small = all(max(numbers, default=0) <= PAPER_N for _, numbers, _ in answers)
    with located(table.path):
        n = n or (PAPER_N if from_paper and small else None)
        return replace(responses_from(answers, n or _USUAL_N), _is_n_assumed=n is None)


def _stated_n(table: Table) -> int | None:
    """`gridmcmc responses` writes a study's largest number in every row."""
    stated = {row[LARGEST_NUMBER] for row in table.rows} - {""}
    if not stated:
        return None
    text = stated.pop()
    with located(f"{table.path}: column 'n'"):
        if stated or not text.isdecimal() or len(text) > 9:
            raise InputError(
                "all rows must have the same whole number here. Mend them, or give --n."
            )
        return _checked_n(int(text))

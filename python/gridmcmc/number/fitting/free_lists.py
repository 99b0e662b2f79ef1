"""Answers that list further numbers of the concept."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from gridmcmc.errors import InputError, notify
from gridmcmc.files.answer_rows import Who, count_of, who_answered
from gridmcmc.files.table import Table
from gridmcmc.number.columns import SET
from gridmcmc.number.fitting.columns import GROUP, VALUE, check_size, note_group
from gridmcmc.number.fitting.responses import Entries, Examples, Responses
from gridmcmc.number.fitting.survey import Prompt, Survey, prompt_with
from gridmcmc.number.hypotheses.bitsets import example_counts
from gridmcmc.number.lists import parse_examples, parse_numbers

Listed = list[tuple[Prompt, frozenset[int], Who]]

_MOST_LISTS = 1_000_000


def listed_by_row(table: Table, n: int) -> Listed:
    if table.heading(VALUE) == "rating":
        raise InputError(f"{table.path}: ratings need a column named target. Add or rename it.")
    if sum(count_of(row) for row in table.rows) > _MOST_LISTS:
        raise InputError(
            f"{table.path}: there are over {_MOST_LISTS:,} lists, the limit. Give fewer."
        )
    groups: dict[Examples, str] = {}
    answers = []
    for row, who, group in zip(table.rows, who_answered(table), table.ids(GROUP), strict=True):
        with row.at(SET):
            prompt = prompt_with(parse_examples(row.text(SET), n))
        note_group(groups, prompt.examples, row, group)
        if table.has(GROUP):
            prompt = replace(prompt, room=group)
        with row.at(VALUE):
            answers += [(prompt, frozenset(parse_numbers(row.text(VALUE), n)), who)] * count_of(row)
    if table.heading(VALUE) == "response" and all(len(numbers) <= 1 for _, numbers, _ in answers):
        raise InputError(
            f"{table.path}: every response is one number, so these may be ratings. If so, name the "
            "column of the rated numbers target. If they are free lists, name this one answer."
        )
    return answers


def listed_in(survey: Survey) -> Listed:
    return [
        (answer.prompt, answer.numbers, (str(answer.participant), "")) for answer in survey.answers
    ]


def responses_from(answers: Listed, n: int) -> Responses:
    asked = {prompt for prompt, *_ in answers}
    if len({prompt.examples for prompt in asked}) < len(asked):
        notify("Some sets were shown in several rooms, so sets are held out, and not rooms.")
        answers = [(replace(prompt, room=""), numbers, who) for prompt, numbers, who in answers]
    by_prompt = defaultdict(list)
    for prompt, numbers, _ in answers:
        if numbers:
            by_prompt[prompt].append(numbers - set(prompt.examples))
            check_size(len(by_prompt), prompt.examples)
    prompts = [prompt for prompt, lists in by_prompt.items() if any(lists)]
    if not prompts:
        raise InputError("no list names a number beyond its examples. Check the export.")
    sets = tuple(prompt.examples for prompt in prompts)
    lists = tuple(tuple(by_prompt[prompt]) for prompt in prompts)
    sums = example_counts([[x for numbers in some for x in numbers] for some in lists], n)
    counts = (example_counts(sets, n) == 0) * np.array([[float(len(some))] for some in lists])
    labels = tuple("nonsense" if p.concept is None else p.concept and "sensible" for p in prompts)
    rows = {prompt: row for row, prompt in enumerate(prompts)}
    entries = [
        (who, rows[prompt], x, 1.0, 1.0)
        for prompt, numbers, who in answers
        for x in sorted(numbers.difference(prompt.examples))
    ]
    return Responses(
        kind="lists",
        n=n,
        sets=sets,
        _positions=tuple(range(len(sets))),
        counts=counts,
        sums=sums,
        _squares=sums,
        _groups=tuple(prompt.room for prompt in prompts),
        _labels=labels,
        lists=lists,
        _entries=Entries.of(entries),
    )

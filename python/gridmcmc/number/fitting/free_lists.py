"""Answers that list further numbers of the concept."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from gridmcmc.errors import InputError, notify
from gridmcmc.files.table import Table
from gridmcmc.number.fitting.columns import (
    GROUP_NAMES,
    SET_NAMES,
    VALUE_NAMES,
    check_size,
    column_among,
    note_group,
    participant_column,
    who_answered,
)
from gridmcmc.number.fitting.responses import Entries, Examples, Responses, Who
from gridmcmc.number.fitting.survey import Prompt, Survey, listed_numbers, prompt_with
from gridmcmc.number.hypotheses.bitsets import example_counts
from gridmcmc.number.lists import parse_examples

Listed = list[tuple[Prompt, frozenset[int], Who]]


def listed_by_row(table: Table, n: int) -> Listed:
    set_column, value_column = column_among(table, SET_NAMES), column_among(table, VALUE_NAMES)
    if value_column == "rating":
        raise InputError(f"{table.path}: ratings need a column named target. Add or rename it.")
    group_column, person_column = column_among(table, GROUP_NAMES), participant_column(table)
    groups: dict[Examples, str] = {}
    answers = []
    for row in table.rows:
        with row.at(set_column):
            prompt = prompt_with(parse_examples(row[set_column], n))
        note_group(groups, prompt.examples, row, group_column)
        if group_column:
            prompt = replace(prompt, room=row[group_column])
        with row.at(value_column):
            answers.append(
                (prompt, listed_numbers(row[value_column], n), who_answered(row, person_column))
            )
    if value_column == "response" and all(len(numbers) <= 1 for _, numbers, _ in answers):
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

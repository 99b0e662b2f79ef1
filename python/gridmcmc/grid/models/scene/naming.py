"""Rules about objects in plain words."""

import re
from collections.abc import Sequence

from gridmcmc import _core
from gridmcmc.grid.models.figure.families import picture_of
from gridmcmc.grid.models.scene.questions import Questions
from gridmcmc.grid.models.scene.vocabulary import COUNT, SKELETONS, Use, Word

# A question, its answer, and for a measure each value with the ink that shows it.
Fact = tuple[int, int, Sequence[tuple[int, int]]]

_NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_COUNT_OF_ZERO = 2  # as the engine numbers it


def rule_name(questions: Questions, facts: Sequence[Fact]) -> str:
    def rank(fact: Fact) -> tuple[bool, ...]:
        """The shape or the count comes first, and denials come last."""
        word = questions.word(fact[0])
        return word not in SKELETONS, word != COUNT, fact[1] == 0

    said = (_with_plurals(_sentence(questions, *fact)) for fact in sorted(facts, key=rank))
    return "; ".join(dict.fromkeys(said)) or "any scene"


def _sentence(
    questions: Questions, node: int, answer: int, values: Sequence[tuple[int, int]]
) -> str:
    word, [child] = questions.word(node), questions.nodes[node].children
    if word.use == Use.VALUES:
        subject = questions.word(child).text
        claim = word.text.format(
            " or ".join(_value(word, *pair, questions.side) for pair in sorted(values))
        )
        objects_of = _core.scene_models[questions.side].objects_of
        if "outline" in word.measure and any(len(objects_of(ink)) > 1 for _, ink in values):
            claim = claim.replace("outline", "outlines").replace("any size", "any size and place")
        if word == COUNT or word in SKELETONS:
            return claim
        is_one = subject.startswith(("the ", "it"))
        return f"{'every ' * (not is_one)}{subject} {claim}" if values else "no ink"
    if questions.word(child).text != "{} {}":
        order, relation = map(
            questions.word, questions.nodes[questions.nodes[child].children[0]].children
        )
        subject, others = order.text.split("|")
        claim = relation.text.format(others)
        if subject.startswith("every"):
            return f"{'not ' * (not answer)}{subject} {claim}"
        return f"{subject} {claim if answer else _denied(claim)}"
    first, second = questions.nodes[child].children
    subject, claim = questions.word(first).text, _property(questions, second)
    if not word.text:
        count = answer - _COUNT_OF_ZERO
        if count < 2:
            return f"{'exactly one' if count else 'no'} {subject} {claim}"
        claim = re.sub("^has", "each have", re.sub("^is", "are each", claim))
        return f"exactly {_spelt(count)} {subject}s {claim}"
    if "|" in word.text:
        return word.text.split("|")[not answer].format(f"{subject} {claim}")
    return f"{subject} {claim if answer else _denied(claim)}"


def _property(questions: Questions, node: int) -> str:
    text = questions.word(node).text
    return next(
        (questions.word(child).text.format(text) for child in questions.nodes[node].children), text
    )


def _denied(claim: str) -> str:
    if claim.startswith("has a "):
        return claim.replace("has a", "has no", 1)
    return re.sub("^has", "does not have", re.sub("^is", "is not", claim))


def _value(word: Word, value: int, ink: int, stride: int) -> str:
    if word == COUNT:
        return _spelt(value)
    if word.measure.endswith(("shape", "skeleton", "outline")):
        return picture_of(ink, stride) if ink else "nothing"
    return str(value)


def _spelt(number: int) -> str:
    return _NUMBERS[number] if number < len(_NUMBERS) else str(number)


def _with_plurals(text: str) -> str:
    return re.sub(r"(?<!or )\b((?:1|one) (?:[a-z]+ )?[a-z]+)\(s\)", r"\1", text).replace("(s)", "s")

"""Problems with a known program behind them, half of them of kinds that are hard to search."""

import random
from dataclasses import dataclass
from functools import cache

import numpy as np

from gridmcmc import Grammar, InputError, draw
from gridmcmc.grid.images.image import Grid, Images
from gridmcmc.grid.models.program.language import Language

HARD_KINDS = ("overlapping copies", "any template", "dense", "long")
KINDS = [kind for hard in HARD_KINDS for kind in ("prior", hard)]


@dataclass(frozen=True)
class Planted:
    kind: str
    program: str
    examples: Images
    noise: float
    grammar: Grammar


@cache
def _language(side, max_length):
    return Language(Grammar(max_length=max_length), Grid(side, side))


def _fill(template, language, rng, any_chance):
    texts = language.core.action_texts()
    actions = []
    for name in template.split():
        options = [text for text in texts if text.startswith(name)]
        if rng.random() >= any_chance:
            options = [text for text in options if "any" not in text]
        actions.append(rng.choice(options))
    return " -> ".join(actions)


@cache
def _templates(kind, max_length):
    language = _language(5, max_length)
    templates = [language.template(program) for program, _ in language.core.templates()]
    if kind == "overlapping copies":
        traces = {t: [trace for trace in t.split("START") if "COPY" in trace] for t in templates}
        return [t for t in templates if any("JUMP" in trace for trace in traces[t])]
    return [t for t in templates if kind != "long" or len(t.split()) == max_length]


def _program(kind, language, rng):
    if kind == "prior":
        return language.text(language.core.draw_programs(1, rng.getrandbits(63))[0])
    template = rng.choice(_templates(kind, language.grammar.max_length))
    return _fill(template, language, rng, 0.3 if kind == "overlapping copies" else 0.7)


def plant(seed, noise=0.0, max_length=5):
    """The seed picks the kind, a grid from 4x4 to 8x8, and 1 to 8 examples."""
    rng = random.Random(f"{seed} {noise} {max_length}")
    kind, side = KINDS[seed % len(KINDS)], rng.randint(4, 8)
    language = _language(side, max_length)
    count = rng.choice([1, 2, 2, 3, 3, 3, 4, 6, 8])
    while True:
        program = _program(kind, language, rng)
        options = {"grid": side, "grammar": language.grammar, "seed": rng.getrandbits(63)}
        try:
            examples = draw(program, count, noise=noise, **options)
        except InputError:  # it always overflows
            continue
        if kind != "dense" or np.sum(examples) >= count * 2.25 * side:
            return Planted(kind, program, examples, noise, language.grammar)

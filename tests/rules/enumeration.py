"""Right answers for languages of rules, by slow code that shares nothing with the package."""

import itertools
import math
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from gridmcmc import rules
from gridmcmc.rules import AND, EVERY, EXACTLY_ONE, HOW_MANY, ITEM, LARGEST, NOT, OR, SAME, SOME

QUANTIFIERS = {
    SOME: any,
    EVERY: all,
    EXACTLY_ONE: lambda passes: sum(passes) == 1,
    HOW_MANY: sum,
    LARGEST: lambda sizes, passes: max(zip(sizes, passes, strict=True), default=(0, False))[1],
}
CONNECTIVES = {AND: lambda a, b: a and b, OR: lambda a, b: a or b, NOT: lambda a: not a}


class Production(NamedTuple):
    kind: str
    function: Any
    arguments: tuple = ()
    weight: float = 1
    others: bool = False
    name: str | None = None


def language_of(grammar):
    language = rules.Language()
    for kind, function, arguments, weight, others, name in (Production(*p) for p in grammar):
        language.add(kind, function, *arguments, weight=weight, others=others, name=name)
    return language


def derivations(grammar, kind="Rule", depth=0):
    """Pairs of a prior and a tree. Productions that cannot stand at this depth take no share."""
    if not isinstance(kind, str):
        return [(1, kind)] * (depth >= {rules.OBJECT: 1, rules.OUTER: 2}.get(kind, 0))
    found, total = [], 0
    for p in (Production(*p) for p in grammar if p[0] == kind):
        below = [derivations(grammar, a, depth + (p.function in QUANTIFIERS)) for a in p.arguments]
        total += p.weight * all(below)
        for parts in itertools.product(*below):
            prior = p.weight * math.prod(share for share, _ in parts)
            found.append((prior, (p, *(tree for _, tree in parts))))
    return [(prior / total, tree) for prior, tree in found]


def evaluate(tree, item, scene, bound=()):
    if not isinstance(tree, tuple):
        if tree in (ITEM, rules.SCENE):
            return item if tree is ITEM else tuple(scene)
        return scene[bound[tree is rules.OUTER]]
    p, *parts = tree
    if p.function in QUANTIFIERS:
        places = set(range(len(scene)))
        if p.others:
            places -= {*bound, scene.index(item) if item in scene else None}
        columns = [[evaluate(part, item, scene, (i, *bound)) for i in places] for part in parts]
        return QUANTIFIERS[p.function](*columns)
    values = [evaluate(part, item, scene, bound) for part in parts]
    if p.function is SAME:
        return values[0]
    return CONNECTIVES.get(p.function, p.function)(*values) if callable(p.function) else p.function


def meanings(grammar, items, scenes=None):
    """The prior of each tuple of answers."""
    found = defaultdict(float)
    shown = list(zip(items, scenes or [None] * len(items), strict=True))
    for prior, tree in derivations(grammar):
        found[tuple(bool(evaluate(tree, *one)) for one in shown)] += prior
    return found


def weighed(priors, labels, noise):
    """The evidence, and the posterior of each meaning. The labels are of the first items."""
    joint = {
        answers: prior
        * math.prod(1 - noise if a == b else noise for a, b in zip(answers, labels, strict=False))
        for answers, prior in priors.items()
    }
    evidence = sum(joint.values())
    return evidence, {answers: mass / evidence for answers, mass in joint.items()}


def chances(posterior):
    return np.array(list(posterior.values())) @ np.array(list(posterior))


def answers_by_trial(priors, items, trials, labels, **given):
    """Each row's chance of a yes. Trials count from 0 without gaps, and a label may be None."""
    v = {"noise": 0.05, "base_rate": 0.5, "forgetting": 0, "sharpness": 1, "lapse": 0}
    v |= {"lapse_yes": 0.5, "exemplars": 0, "specificity": 2} | given
    accepts, found = np.array(list(priors), float), []
    says_yes = (1 - 2 * v["noise"]) * accepts + 2 * v["noise"] * v["base_rate"]
    for row, item in enumerate(items):
        masses, votes = np.array(list(priors.values())), [1 - v["lapse_yes"], v["lapse_yes"]]
        for old, label in enumerate(labels):
            if label is not None and trials[old] < trials[row]:
                memory = float(trials[row] - trials[old]) ** -v["forgetting"]
                masses = masses * (says_yes[:, old] if label else 1 - says_yes[:, old]) ** memory
                distance = sum(item[feature] != items[old][feature] for feature in item)
                votes[int(label)] += v["exemplars"] * memory / math.exp(v["specificity"] * distance)
        belief = masses @ accepts[:, row] / masses.sum()
        if v["sharpness"] != 1:
            belief = 1e-4 + (1 - 2e-4) * belief
            belief = 1 / (1 + (1 / belief - 1) ** v["sharpness"])
        found.append((1 - v["lapse"]) * belief + v["lapse"] * votes[1] / sum(votes))
    return np.array(found)


def _is(feature, value):
    return lambda item: item[feature] == value


def _alike(feature):
    return lambda first, second: first[feature] == second[feature]


FEATURES = {"colour": ["red", "blue", "green"], "shape": ["ring", "star"], "size": [1, 2]}
OBJECTS = [dict(zip(FEATURES, row, strict=True)) for row in itertools.product(*FEATURES.values())]
# A finite language about those objects.
SMALL = [
    Production("Rule", SAME, ("Test",), 3),
    Production("Rule", AND, ("Test", "Test")),
    Production("Rule", OR, ("Test", "Test")),
    Production("Rule", SOME, ("Alike",), others=True),
    *(Production("Alike", _alike(f), (rules.OBJECT, ITEM), name=f"same {f}") for f in FEATURES),
    *(Production("Test", _is(f, v), (ITEM,), name=str(v)) for f in FEATURES for v in FEATURES[f]),
]


def simulated_problem(random, name, trials=6, grammar=SMALL, **values):
    """Rows of a table, with the chance of a yes from a learner with these values."""
    drawn = [random.choice(OBJECTS, random.integers(1, 4)).tolist() for _ in range(trials)]
    shown = [(number, item, scene) for number, scene in enumerate(drawn) for item in scene]
    numbers, items, scenes = zip(*shown, strict=True)
    priors = meanings(grammar, items, scenes)
    labels = list(priors)[random.integers(len(priors))]
    truths = answers_by_trial(priors, items, numbers, labels, **values)
    return [
        {"problem": name, "trial": number + 1, **item, "label": label, "truth": truth}
        for number, item, label, truth in zip(numbers, items, labels, truths, strict=True)
    ]

"""The exact method against the reference, brute force and closed forms."""

import itertools
import json
import math
import operator
import subprocess
import sys
from collections import Counter, defaultdict
from fractions import Fraction

import numpy as np
import pytest

from gridmcmc.rules import (
    AND,
    EVERY,
    EXACTLY_ONE,
    HOW_MANY,
    ITEM,
    LARGEST,
    NOT,
    OBJECT,
    OR,
    OUTER,
    SAME,
    SCENE,
    SOME,
    learn,
    teach,
)
from rules.enumeration import OBJECTS, SMALL, Production, chances, language_of, meanings, weighed
from support import TESTS

REFERENCE = json.loads((TESTS / "reference" / "rules.json").read_text())
SLOW = pytest.mark.slow
pytestmark = pytest.mark.filterwarnings("ignore:No rule can use")


def close(expected):
    return pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", REFERENCE)
def test_the_reference(name):
    def production(kind, function, arguments, weight):
        if isinstance(function, list):
            return kind, lambda item: item[function[0]] == function[1], [ITEM], weight
        return kind, {"and": AND, "or": OR, "not": NOT, "same": SAME}[function], arguments, weight

    case = REFERENCE[name]
    language = language_of(production(**entry) for entry in case["grammar"])
    posterior = learn(language, case["items"], case["labels"], case["noise"], method="exact")
    assert (posterior.method, posterior.converged, posterior.steps) == ("exact", True, 0)
    assert posterior.log_evidence == close(case["log_evidence"])
    assert posterior.predict(case["queries"]) == close(case["chances"])


def check(grammar, items, labels, noise, scenes=None):
    """The items beyond the labels are queries."""
    seen, priors = len(labels), meanings(grammar, items, scenes)
    evidence, truth = weighed(priors, labels, noise)
    given = {"scenes": scenes and scenes[:seen], "top": 1000}
    posterior = learn(language_of(grammar), items[:seen], labels, noise, **given)
    assert posterior.method == "exact"
    assert posterior.log_evidence == close(math.log(evidence))
    assert posterior.predict(items, scenes) == close(chances(truth))
    classes = defaultdict(float)
    for answers, mass in truth.items():
        classes[answers[:seen]] += mass
    shown = [items[:seen], *([scenes[:seen]] if scenes else [])]
    found = {tuple(map(rule, *shown)): rule.probability for rule in posterior.rules}
    assert dict.fromkeys(classes, 0) | found == close(classes)
    shares = [rule.probability for rule in posterior.rules]
    assert shares == close(sorted(found.values(), reverse=True))


def random_scenes(random, count):
    """Empty and ragged, with equal objects, and sometimes without the item."""
    scenes = [random.integers(4, size=size % 5).tolist() for size in random.permutation(count)]
    items = [s[-1] if s and random.random() < 0.8 else int(random.integers(5)) for s in scenes]
    return items, scenes


def quantified(kind, quantifier, body, others):
    if quantifier is HOW_MANY:
        return [
            Production(kind, operator.ge, (f"Count in {kind}", "Number")),
            Production(f"Count in {kind}", HOW_MANY, (body,), others=others),
        ]
    return [Production(kind, quantifier, ("Size",) * (quantifier is LARGEST) + (body,), 2, others)]


LEAVES = [
    ("Leaf", lambda n: n % 2 == 0, [ITEM]),
    ("Leaf", lambda n: n > 1, [OBJECT], 2),
    ("Leaf", operator.eq, [OBJECT, ITEM], 3),
    ("Leaf", operator.lt, [OUTER, OBJECT], 4),
    ("Leaf", operator.eq, [OUTER, OBJECT], 5),
    ("Leaf", lambda scene, n: len(scene) > n, [SCENE, "Number"]),
    ("Size", lambda n: n // 2, [OBJECT]),
    ("Size", lambda n, other: -abs(n - other), [OBJECT, ITEM]),
    ("Size", operator.sub, [OBJECT, OUTER]),
    ("Number", 1),
    ("Number", 2),
]
BINDERS = list(itertools.product([SOME, EVERY, EXACTLY_ONE, HOW_MANY, LARGEST], [False, True]))


@pytest.mark.parametrize("is_thorough", [False, pytest.param(True, marks=SLOW)])
@pytest.mark.parametrize(("quantifier", "others"), BINDERS, ids=repr)
def test_each_quantifier_alone_and_around_each_other(quantifier, others, is_thorough):
    random = np.random.default_rng(BINDERS.index((quantifier, others)))
    for inner in BINDERS if is_thorough else [None, (quantifier, not others)]:
        body = quantified("Body", inner[0], "Leaf", inner[1]) if inner else []
        outer = quantified("Rule", quantifier, "Body" if inner else "Leaf", others)
        items, scenes = random_scenes(random, 12)
        check([*outer, *body, *LEAVES], items, random.random(7) < 0.5, 0.3, scenes)


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(s, marks=SLOW) for s in range(2, 12))])
def test_random_finite_grammars(seed):
    random = np.random.default_rng(seed)
    grammar = [*LEAVES]
    for kind, below in [("Rule", "Test"), ("Test", "Body"), ("Body", "Leaf")]:
        function = [AND, OR, operator.ne, operator.le][random.integers(4)]
        sides = random.permutation([below if kind == "Rule" else "Leaf", "Leaf"]).tolist()
        grammar += [(kind, function, sides), (kind, [NOT, SAME][random.integers(2)], [below])]
        if kind != "Rule":
            quantifier, others = BINDERS[random.integers(len(BINDERS))]
            grammar += quantified(kind, quantifier, below, others)
    grammar = [Production(*p)._replace(weight=random.lognormal(0, 2)) for p in grammar]
    items, scenes = random_scenes(random, count := [5, 9, 30, 70][seed % 4])
    check(grammar, items, random.random(count - 3) < 0.5, random.choice([0.01, 0.2, 0.5]), scenes)


@pytest.mark.parametrize(
    "values",
    [
        ["a", b"a", None],
        [frozenset(), frozenset({1}), (1, (2, 3))],
        [Fraction(1, 3), 2**70, -1.5],
        [0, False, 0.0],
        [True, 1, "1"],
        [-1, -2, int],  # the first two have one hash
        [frozenset({0}), frozenset({False}), (0,)],
    ],
    ids=str,
)
def test_values_of_any_hashable_type(values):
    grammar = [
        ("Rule", lambda a, b: repr(a) == repr(b), ["Value", "Value"]),
        ("Value", lambda n: values[n % 3], [ITEM], 2),
        ("Value", lambda n: values[n // 3 % 3], [ITEM]),
        ("Value", SAME, ["Constant"]),
        *(("Constant", lambda v=value: v, [], i) for i, value in enumerate(values, 1)),
    ]
    check(grammar, list(range(9)), [True, False, False, True, True], 0.1)


def test_a_query_splits_rules_that_agree_on_the_examples():
    grammar = [("Rule", lambda n: n % 2 == 0, [ITEM], 3), ("Rule", lambda n: n < 9, [ITEM])]
    posterior = learn(language_of(grammar), [2, 4, 11], [True, True, False], noise=0)
    assert [rule.probability for rule in posterior.rules] == close([1])
    assert posterior.predict([10, 3, 6, 13, 10]) == close([0.75, 0.25, 1, 0, 0.75])
    assert posterior.predict(range(100, 1300)) == close([0.75, 0] * 600)
    assert posterior.predict([]).shape == (0,)


@pytest.mark.parametrize("labels", [[], [True], [True, False, True, True] * 200], ids=len)
def test_no_labels_and_many_that_contradict_each_other(labels):
    grammar = [("Rule", operator.gt, [ITEM, "Number"]), ("Number", 0), ("Number", 1, [], 3)]
    check(grammar, [1] * len(labels) + [0, 1, 2], labels, 0.45)


def test_rules_stay_apart_on_items_whose_labels_cancel():
    grammar = [("Rule", operator.eq, [ITEM, "Number"]), *(("Number", k) for k in range(30))]
    check(grammar, [*range(30)] * 2, [True] * 30 + [False] * 30, 0.1)


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("count", [12, 100])
def test_the_size_principle(noise, count):
    grammar = [
        ("Rule", SAME, ["Test"]),
        ("Rule", AND, ["Test", "Test"]),
        ("Test", lambda n, k: n % k == 0, [ITEM, "Number"]),
        ("Test", operator.lt, [ITEM, "Number"]),
        *(("Number", k) for k in (1, 2, 3, 4, 9)),
    ]
    domain, joint = list(range(1, count + 1)), {}
    for answers, prior in meanings(grammar, domain).items():
        yes = np.where(answers, 1 - noise, noise)
        if yes.any():
            joint[answers] = prior * yes[3] * yes[7] ** 2 / yes.sum() ** 3 * (1 - yes[4])
    posterior = learn(language_of(grammar), [4, 8, 8, 5], [1, 1, 1, 0], noise, drawn_from=domain)
    assert posterior.log_evidence == close(math.log(evidence := sum(joint.values())))
    assert posterior.predict(domain) == close(chances(joint) / evidence)


@pytest.mark.parametrize("connective", [AND, OR, operator.and_], ids=str)
@pytest.mark.parametrize("share", [0.1, 0.49, 0.5, 0.51, 0.9])
def test_binary_trees_have_the_generating_function_of_catalan(connective, share):
    """Above a share of a half some derivations never end, and those explain no labels."""

    def mass(leaves):
        return (1 - math.sqrt(1 - 4 * share * leaves)) / (2 * share)

    a, b = (1 - share) / 4, 3 * (1 - share) / 4
    language = language_of(
        [
            ("Rule", connective, ["Rule", "Rule"], share),
            ("Rule", lambda n: n == 0, [ITEM], a),
            ("Rule", lambda n: n == 1, [ITEM], b),
        ]
    )
    both = min(1, (1 - share) / share) - mass(a) - mass(b)
    priors = {(True, False): mass(a), (False, True): mass(b), (connective is OR,) * 2: both}
    evidence, truth = weighed(priors, [True], 0.1)
    posterior = learn(language, [0], [True], 0.1, method="exact")
    assert posterior.log_evidence == close(math.log(evidence))
    assert posterior.predict([0, 1]) == close(chances(truth))


@pytest.mark.parametrize("share", [0.5, 0.99])
def test_a_chain_of_negations_is_geometric(share):
    language = language_of([("Rule", NOT, ["Rule"], share), ("Rule", bool, [ITEM], 1 - share)])
    assert learn(language, [], [], method="exact").predict([1]) == close([1 / (1 + share)])


def connective(table):
    return lambda a, b: bool(table >> (a + 2 * b) & 1)


def check_by_iteration(grammar, random, count=4):
    """Adds tests to each kind, and finds the priors by trying all pairs of meanings."""
    tables = list(itertools.product([False, True], repeat=count))
    for kind, number in itertools.product(sorted({p[0] for p in grammar}), range(2)):
        table = tables[random.integers(len(tables))]
        grammar = [*grammar, (kind, table.__getitem__, [ITEM], 0.5, False, f"test {number}")]
    grammar = [Production(*p) for p in grammar]
    totals = {p.kind: sum(q.weight for q in grammar if q.kind == p.kind) for p in grammar}
    ends = [
        [tables.index(tuple(map(p.function, *pair))) for pair in itertools.product(tables, tables)]
        if ITEM not in p.arguments
        else [tables.index(tuple(map(p.function, range(count))))]
        for p in grammar
    ]
    masses = dict.fromkeys(totals, np.zeros(len(tables)))
    for _ in range(600):
        old, masses = masses, dict.fromkeys(totals, 0)
        for p, end in zip(grammar, ends, strict=True):
            pairs = [1] if ITEM in p.arguments else np.outer(*map(old.get, p.arguments)).ravel()
            masses[p.kind] += p.weight / totals[p.kind] * np.bincount(end, pairs, len(tables))
    labels = random.random(count - 1) < 0.5
    evidence, truth = weighed(dict(zip(tables, masses["Rule"], strict=True)), labels, 0.01)
    posterior = learn(language_of(grammar), range(count - 1), labels, 0.01, method="exact")
    assert posterior.log_evidence == close(math.log(evidence))
    assert posterior.predict(range(count)) == close(chances(truth))


@pytest.mark.parametrize("table", range(16))
def test_a_kind_that_recurs_on_one_side_of_any_connective(table):
    random = np.random.default_rng(table)
    for sides, weight in itertools.product([("Rule", "Term"), ("Term", "Rule")], [1, 2.9, 9]):
        term = ("Term", connective(8), ["Test", "Term"])
        test = ("Test", (True, False, True, True).__getitem__, [ITEM])
        check_by_iteration([("Rule", connective(table), sides, weight), term, test], random)


@pytest.mark.parametrize("seed", range(20))
def test_kinds_that_need_each_other(seed):
    random, kinds = np.random.default_rng(seed), ["Rule", "Term", "Test"]
    grammar = [
        (
            kind,
            connective(random.choice([1, 6, 7, 8, 11, 14])),
            [below, str(random.choice(kinds))],
            0.6,
        )
        for kind, below in zip(kinds, ["Term", "Test", str(random.choice(kinds))], strict=True)
    ]
    check_by_iteration(grammar, random)


COUNTING = """
from gridmcmc import rules
language = rules.Language()
language.add("Rule", lambda n, k: n <= k, rules.ITEM, "Number")
language.add("Number", lambda k: k + 1, "Number", weight={share})
language.add("Number", 0, weight=1 - {share})
posterior = rules.learn(language, [3, 9], [True, False], noise=0, method="exact")
print([posterior.log_evidence, *posterior.predict([2, 6, 10]).tolist()])
"""


@pytest.mark.parametrize("share", [0.75, *(pytest.param(s, marks=SLOW) for s in (0.5, 0.95))])
def test_a_kind_with_endless_values_is_summed(share):
    """In a process of its own, since a loop in the core that never ends would ignore Ctrl-C."""
    words = [sys.executable, "-c", COUNTING.format(share=share)]
    printed = subprocess.check_output(words, timeout=15)
    evidence = share**3 - share**9
    truth = [math.log(evidence), 1, (share**6 - share**9) / evidence, 0]
    assert json.loads(printed) == close(truth)


@pytest.mark.parametrize("method", ["exact", "mcmc"])
def test_a_function_is_called_once_for_each_distinct_arguments(method):
    calls = Counter()

    def add(a, b):
        calls[a, b] += 1
        return (a + b) % 5

    numbers = [("Number", add, ["Number", "Number"]), ("Number", SAME, [ITEM], 4), ("Number", 1)]
    language = language_of([("Rule", operator.lt, ["Number", "Number"]), *numbers])
    posterior = learn(language, [0, 3, 0], [1, 0, 1], method=method, tolerance=0.05, threads=2)
    posterior.predict([3, 0, 0])
    assert calls == dict.fromkeys(itertools.product(range(5), repeat=2), 1)


def entropy(posterior):
    return -sum(mass * math.log2(mass) for mass in posterior.values() if mass)


def candidates(random, count):
    scenes = [random.choice(OBJECTS, 3).tolist() for _ in range(count)]
    return [OBJECTS[i] for i in random.permutation(len(OBJECTS))[:count]], scenes


@pytest.mark.parametrize("noise", [0.01, 0.2])
def test_information_is_the_expected_fall_in_entropy(noise):
    items, scenes = candidates(np.random.default_rng(0), 10)
    before, falls = weighed(meanings(SMALL, items, scenes), [True, False], noise)[1], []
    for place in range(10):
        turned = {(answers[place], answers): mass for answers, mass in before.items()}
        afters = [weighed(turned, [label], noise) for label in (True, False)]
        falls.append(entropy(before) - sum(chance * entropy(after) for chance, after in afters))
    posterior = learn(language_of(SMALL), items[:2], [True, False], noise, scenes=scenes[:2])
    assert posterior.information(items, scenes) == close(falls)
    ranked = posterior.rank(items, scenes)
    assert [bits for _, bits in ranked] == close(sorted(falls, reverse=True))
    assert [falls[items.index(item)] for item, _ in ranked] == close(sorted(falls, reverse=True))


@pytest.mark.parametrize(("count", "noise"), [(1, 0.05), (2, 0), (3, 0.2), (4, 0.05)])
@pytest.mark.parametrize("seed", range(3))
def test_a_lesson_is_the_best_of_all(seed, count, noise):
    random = np.random.default_rng(seed)
    items, scenes = candidates(random, 9)
    priors = meanings(SMALL, items, scenes)
    target = list(priors)[random.integers(len(priors))]
    masses, is_right = np.array(list(priors.values())), np.array(list(priors)) == target
    likelihoods = np.where(is_right, 1 - noise, noise)
    shares = {
        places: priors[target] * (1 - noise) ** count / (masses @ likelihoods[:, places].prod(1))
        for places in itertools.combinations(range(9), count)
    }

    def rule(item, scene):
        return target[items.index(item)]

    taught = rule if seed else target
    lesson = teach(language_of(SMALL), taught, items, count, noise, scenes=scenes)
    assert lesson.method == "exact"
    assert lesson.probability == close(shares[tuple(sorted(lesson.places))])
    assert lesson.probability == pytest.approx(max(shares.values()), rel=1e-6)
    assert lesson.items == tuple(items[place] for place in lesson.places)
    assert lesson.labels == tuple(target[place] for place in lesson.places)

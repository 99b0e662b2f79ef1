"""How rules are printed, and what is refused."""

import itertools
import operator

import numpy as np
import pytest

from gridmcmc import InputError, Notice, rules
from gridmcmc.rules import AND, EVERY, HOW_MANY, ITEM, NOT, OBJECT, OR, OUTER, SAME, SOME, learn
from rules.enumeration import Production, language_of

EVEN = Production("Rule", lambda n: n % 2 == 0, (ITEM,), name="even")


def test_printed_connectives_mean_in_python_what_the_rule_does():
    tests = [Production("Rule", operator.itemgetter(k), (ITEM,), name=k) for k in "abc"]
    joins = [("Rule", AND, ["Rule"] * 2), ("Rule", OR, ["Rule"] * 2), ("Rule", NOT, ["Rule"])]
    items = [dict(zip("abc", r, strict=True)) for r in itertools.product([False, True], repeat=3)]
    found = learn(language_of([*joins, *tests]), items, [True] * 8, 0.5, top=256).rules
    assert len({tuple(map(rule, items)) for rule in found}) == len(found) > 250
    for rule in found:
        assert [eval(str(rule), {}, item) for item in items] == [*map(rule, items)], rule


A, B = (("a", bool, ITEM), ("b", bool, ITEM))
LESS = ("{} < {}", operator.lt)
MINUS = ("{} - {}", operator.sub)
IFF = ("{} iff {}", operator.eq)
ONE, ABOVE = (None, 1), (*LESS, ITEM, OBJECT)


@pytest.mark.parametrize(
    ("tree", "text"),
    [
        ((None, AND, A, (None, AND, B, A)), "a and b and a"),
        ((None, OR, (None, SAME, (None, AND, A, B)), (None, NOT, A)), "(a and b) or not a"),
        ((None, NOT, (*IFF, A, (None, OR, A, B))), "not (a iff (a or b))"),
        ((None, NOT, (*LESS, ITEM, ONE)), "not (x < 1)"),
        ((*LESS, (*MINUS, ITEM, (*MINUS, ITEM, ONE)), ONE), "(x - (x - 1)) < 1"),
        ((None, AND, (None, SOME, ABOVE), A), "(some y: x < y) and a"),
        ((None, SOME, (None, EVERY, (*LESS, OUTER, OBJECT))), "some y: every z: y < z"),
        ((None, SOME, (None, AND, ("a", bool, OBJECT), B)), "some y: a(y) and b(x)"),
        ((*LESS, ONE, (None, HOW_MANY, ABOVE)), "1 < (how many y: x < y)"),
        (("{} is odd", lambda n: n % 2 == 1, (*MINUS, ITEM, ONE)), "(x - 1) is odd"),
        ((*LESS, ("abs({})", abs, (*MINUS, ITEM, ONE)), ONE), "abs(x - 1) < 1"),
        (("not abs({})", operator.not_, ITEM), "not abs(x)"),
        ((*LESS, ("1 - abs({})", lambda n: 1 - abs(n), ITEM), ONE), "(1 - abs(x)) < 1"),
    ],
)
def test_brackets(tree, text):
    language, numbers = rules.Language("0"), itertools.count()

    def add(name, function, *parts):
        kind = str(next(numbers))
        arguments = [add(*part) if isinstance(part, tuple) else part for part in parts]
        language.add(kind, function, *arguments, name=name)
        return kind

    add(*tree)
    assert str(learn(language, [2], [True], scenes=[[2, 3]]).rules[0]) == text


def ratio(*arguments):
    return Production("Rule", lambda n, k=3: 1 / (n - k) > 0, arguments, 1e-30, name="ratio")


@pytest.mark.parametrize(
    ("grammar", "message"),
    [
        ([], "start kind Rule has no production"),
        ([("Rule", AND, ["Rule", "Rule"])], r"Rule -> and.*no finite derivation"),
        ([EVEN, ("Rule", SAME, ["A"]), ("A", NOT, ["A"])], r"A -> not.*no finite derivation"),
        ([("Rule", NOT, ["Rule"]), EVEN._replace(weight=0)], "no finite derivation"),
        ([("Rule", bool, [OBJECT])], "only below quantifiers"),
        ([("Rule", NOT, ["Tset"]), ("Test", bool, [ITEM])], "Tset has no production.*Test"),
        ([EVEN, ratio(ITEM)], r"Rule -> ratio.*item 3.*ZeroDivisionError"),
        ([ratio(ITEM, "K"), ("K", 9), ("K", 4)], r"ratio.*item 4, given 4, 4.*ZeroDivisionError"),
        ([EVEN._replace(function=lambda n: n - 2)], r"even.*item 4.*gave 2.*True or False"),
        ([("Rule", NOT, ["A"]), ("A", lambda n: None, [ITEM])], "gave None.*A must be True"),
        ([EVEN, ("Rule", HOW_MANY, ["Rule"])], "gives a number"),
        ([EVEN, ("Rule", "Test")], "rules.SAME"),
        ([EVEN, ("Rule", SOME, ["Rule"])], "item 2 has no scene"),
        ([("Rule", AND, ["Rule"])], "production 1.*AND takes 2"),
        ([EVEN, EVEN._replace(weight=-1)], "production 2.*weight"),
        ([EVEN._replace(others=True)], "only a quantifier"),
        ([EVEN._replace(name="{} > {}")], "for each argument"),
        ([("Rule", max, [ITEM] * 7)], "at most 6 arguments"),
        ([EVEN] * 2001, "at most 2,000 productions"),
        ([EVEN, *((str(k), k) for k in range(200))], "201 kinds.*limit is 200"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_language_is_refused(grammar, message):
    with pytest.raises(InputError, match=message):
        learn(language_of(grammar), [2, 3, 4], [True, False, True])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"labels": [True]}, "2 items and 1 labels"),
        ({"labels": [True, "no"]}, r"labels\[1\]"),
        ({"labels": [np.nan, 1]}, r"labels\[0\]"),
        ({"noise": 0.6}, "noise"),
        ({"labels": [False, True], "noise": 0}, "no rule of the language fits"),
        ({"items": [2, 2], "noise": 0}, "both yes and no"),
        ({"drawn_from": [3, 4]}, "example 2 is not in drawn_from"),
        ({"scenes": [[2]]}, "2 items and 1 scenes"),
        ({"scenes": [[2], range(51)]}, "50"),
        ({"items": range(10_001), "labels": [True] * 10_001}, "10,000"),
        ({"method": "gibbs"}, "method"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faulty_examples_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        learn(language_of([EVEN]), **{"items": [2, 3], "labels": [True, False], **given})


def test_work_beyond_the_limits_is_refused():
    nested = language_of([EVEN, ("Rule", SOME, ["Rule"])])
    with pytest.raises(InputError, match=r"401 distinct items.*1,000,000"):
        learn(nested, range(401), [True] * 401, scenes=[range(50)] * 401)
    with pytest.raises(InputError, match=r"31 values.*1 to 30"):
        rules.logic([{"size": size} for size in range(31)])
    with pytest.raises(InputError, match=r"41 features.*1 to 40"):
        rules.logic([dict.fromkeys(map(str, range(41)), 1)])


@pytest.mark.slow
def test_the_exact_method_refuses_too_many_meanings():
    items = [{"a": a, "b": b} for a in range(6) for b in range(6)]
    with pytest.raises(InputError, match=r"exact method cannot finish.*mcmc"):
        learn(rules.logic(items, False), items, [True] * 36, method="exact")


def test_a_production_that_no_rule_can_use_gets_a_notice():
    with pytest.warns(Notice, match="No rule can use 1 production.*Spare"):
        learn(language_of([EVEN, ("Spare", 1)]), [2], [True])


def test_a_later_query_or_call_that_raises_is_named_too():
    posterior = learn(language_of([ratio(ITEM)]), [4], [True])
    for ask in (lambda: posterior.predict([5, 3]), lambda: posterior.rules[0](3)):
        with pytest.raises(InputError, match=r"ratio.*item 3.*ZeroDivisionError"):
            ask()
    assert posterior.predict([5, 1]) == pytest.approx([1, 0])


@pytest.mark.parametrize(
    ("rule", "count", "message"),
    [
        (lambda n: n > 1, 2, "no rule of the language"),
        (lambda n: 1 / n > 0, 2, "item 0.*ZeroDivisionError"),
        (lambda n: n % 2 == 0, 5, "count"),
    ],
)
def test_what_cannot_be_taught_is_refused(rule, count, message):
    with pytest.raises(InputError, match=message):
        rules.teach(language_of([EVEN]), rule, range(4), count)

"""Languages, items and tables as researchers bring them."""

import math
import operator
import pickle
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from gridmcmc import InputError, Notice, rules
from gridmcmc.rules import ITEM, OBJECT, SOME, learn, learn_trials
from rules.enumeration import language_of


@dataclass
class Thing:
    colour: str


@pytest.mark.filterwarnings("ignore::gridmcmc.Notice")
def test_a_rule_of_negligible_prior_is_not_vouched_against():
    """The threshold k has the prior 2^-(k + 1), and only k = 60 fits."""
    language = language_of(
        [("Rule", operator.ge, [ITEM, "N"]), ("N", 0), ("N", lambda n: n + 1, ["N"])]
    )
    items = np.arange(52, 70)
    wrong = ((items >= np.arange(200)[:, None]) != (items >= 60)).sum(1)
    truth = math.log(np.sum(0.5 ** np.arange(1, 201) * 0.001**wrong * 0.999 ** (18 - wrong)))
    found = learn(language, items, items >= 60, 0.001, max_steps=100_000)
    assert not found.converged or found.log_evidence == pytest.approx(truth, abs=0.1)


@pytest.mark.slow
def test_endless_strings_are_not_listed_without_end():
    calls = []

    def join(first, rest):
        calls.append(first)
        return first + rest

    words = [("Word", ""), ("Word", join, ["Letter", "Word"], 3), *(("Letter", c) for c in "abcd")]
    language = language_of([("Rule", operator.eq, [ITEM, "Word"]), *words])
    found = learn(language, ["ab", "a"], [True, False], 0.01)
    first, second = 0.25 * (0.75 / 4) ** np.array([2, 1])
    truth = first * 0.99**2 + second * 0.01**2 + (1 - first - second) * 0.0099
    assert abs(found.log_evidence - math.log(truth)) < 5 * found.log_evidence_error
    assert len(calls) < 300_000


@pytest.mark.parametrize(
    "query", [{"s": 1, "c": "r"}, {"c": "r", "s": 1.0}, {"c": np.str_("r"), "s": np.int8(1)}]
)
def test_an_item_is_not_its_own_other(query):
    language = rules.Language()
    language.add("Rule", SOME, "Match", others=True)
    language.add("Match", lambda y, x: y["c"] == x["c"], OBJECT, ITEM)
    scene = [{"c": "r", "s": 1}, {"c": "b", "s": 2}]
    found = learn(language, scene[1:], [False], scenes=[scene])
    assert found.predict([query], [scene]) == [0]
    assert not found.rules[0](query, scene)


def test_a_dataclass_counts_by_its_content():
    language = language_of([("Rule", lambda thing: thing.colour == "red", [ITEM])])
    found, query = learn(language, [Thing("red")], [True], drawn_from=[Thing("red")]), Thing("red")
    assert found.predict([query]) == [1]
    query.colour = "blue"
    assert found.predict([query]) == [0]


@pytest.mark.parametrize("examples", [[6, 12], np.array([6, 12]), [6.0, 12.0]])
def test_examples_are_found_in_the_domain_by_equality(examples):
    language = language_of([("Rule", lambda n: n % 6 == 0, [ITEM])])
    found = learn(language, examples, [True, True], 0, drawn_from=np.arange(1, 31))
    assert found.log_evidence == pytest.approx(-2 * math.log(5))


def test_functions_that_cannot_work_are_refused():
    with pytest.raises(InputError, match=r"takes \(a, b\), and is given 1"):
        rules.Language().add("Rule", lambda a, b: a < b, ITEM)
    language = language_of([("Rule", any, ["Signs"]), ("Signs", lambda x: map(bool, x), [ITEM])])
    with pytest.raises(InputError, match="read only once"):
        learn(language, [(0, 1)], [True])


def test_logic_can_be_sent_to_another_process():
    language = rules.logic([{"size": 1}, {"size": 2}])
    assert pickle.loads(pickle.dumps(language)).weights == language.weights


@pytest.mark.parametrize(
    ("columns", "notice"),
    [
        ({"trial": [1, 2, 3, 4] * 2}, "row 4 starts the trials again"),
        ({"trial": range(8), "condition": ["train"] * 4 + ["test"] * 4}, "row 4 the trials run on"),
        ({"correct": [1, 1, 0, 1] * 2}, "passed over the column 'correct'"),
        ({"size": [1, 2, 3, "big"] * 2, "trial": range(8)}, "'big' among the numbers"),
    ],
)
def test_a_table_that_may_mean_something_else_gets_a_notice(columns, notice, tmp_path):
    table = pd.DataFrame({"colour": ["red", "blue"] * 4, "label": [1, 0] * 4, **columns})
    table.to_csv(path := tmp_path / "trials.csv", index=False)
    with pytest.warns(Notice, match=notice):
        learn_trials(path if "size" in columns else table, "boolean")


def test_numbers_in_order_and_codes_stay_features(tmp_path):
    (path := tmp_path / "t.csv").write_text("number,code,label\n1,01,0\n2,10,0\n3,11,1\n")
    frame = learn_trials(path).to_frame()
    assert (frame["number"].tolist(), frame["code"].tolist()) == ([1, 2, 3], ["01", "10", "11"])

"""Numbers that are known not to belong, against sums over every hypothesis."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridmcmc import InputError, Notice
from gridmcmc.number import language_space, load_model, predict, predict_sets
from gridmcmc.number.hypotheses.bitsets import membership
from gridmcmc.number.models import space as spaces
from plain_numbers import plain_scores, plain_space
from support import FIXTURES, run, run_json


def without(members, prior, non_members):
    kept = ~members[:, np.array(non_members, int) - 1].any(axis=1)
    return members[kept], prior[kept]


@pytest.mark.filterwarnings("ignore::gridmcmc.Notice", "ignore::RuntimeWarning")
@given(
    model=st.sampled_from(["tenenbaum", "mixture"]),
    n=st.sampled_from([2, 7, 30, 65]),
    noise=st.sampled_from([0, 0, 1e-9, 0.1, 1]),
    data=st.data(),
)
def test_a_space_matches_listing_every_hypothesis(model, n, noise, data):
    non_members = data.draw(st.sets(st.integers(1, n), min_size=1, max_size=min(n - 1, 6)))
    others = st.sampled_from(sorted(set(range(1, n + 1)) - non_members))
    examples = data.draw(st.lists(others, min_size=1, max_size=4))
    members, prior = without(*plain_space(model, n), [*non_members])
    [expected], [evidence], [posterior] = plain_scores(members, prior, [examples], noise)
    found = predict(examples, model, n=n, noise=noise, non_members=non_members, top=20)
    if evidence == -np.inf:
        assert (found.outcome, found.probabilities) == ("zero likelihood", None)
        return
    assert found.probabilities == pytest.approx(expected, abs=1e-10)
    assert found.log_evidence == pytest.approx(evidence, abs=1e-10)
    assert all(found.probabilities[x - 1] == 0 for x in non_members)
    best = np.sort(posterior[posterior > 0])[::-1][:20]
    assert [h.probability for h in found.hypotheses] == pytest.approx(best, rel=1e-9)
    for h in found.hypotheses:
        rows = (members == np.isin(np.arange(1, n + 1), h.members)).all(axis=1)
        assert np.isclose(posterior[rows], h.probability, rtol=1e-9, atol=0).any()


def test_the_language_matches_its_own_list():
    space = language_space(20, 3000)
    listed = list(space.hypotheses())
    members = np.array([np.isin(np.arange(1, 21), h.members) for h in listed], float)
    kept = without(members, np.array([h.probability for h in listed]), [6, 20])
    found = predict([4, 8], space, non_members="20, 6", noise=0.05)
    assert found.probabilities == pytest.approx(plain_scores(*kept, [[4, 8]], 0.05)[0][0])


def test_the_fitted_model_matches_its_formula():
    model, examples, non_members = load_model("fitted"), [16, 8, 2, 64], [6, 50]
    members, learners = membership(model._bitsets, 100).astype(float), model._learners
    belief = np.zeros(100)
    for log_prior, odds, exponent, share in zip(*vars(learners).values(), strict=True):
        kept, prior = without(members, np.exp(log_prior), non_members)
        inside = np.exp(odds) * kept[:, np.array(examples) - 1].T / kept.sum(axis=1) ** exponent
        weights = prior * np.prod(inside + 100**-exponent, axis=0)
        belief += share * weights @ kept / weights.sum()
    strict = without(*plain_space("tenenbaum", 100), non_members)
    [classic], [evidence], _ = plain_scores(*strict, [examples], 0)
    gate = 0.001 * np.exp(evidence) / (0.001 * np.exp(evidence) + 0.999 * 100.0**-4)
    lapse, lapse_yes, sharpness = (values[3] for values in vars(model._answering).values())
    expected = (1 - lapse) * (belief + gate * (classic - belief)) ** sharpness + lapse * lapse_yes
    found = predict(examples, model, non_members=non_members).probabilities
    assert found == pytest.approx(expected, abs=1e-4)


def test_the_hybrid_model_heeds_them():
    model = load_model("hybrid")
    plain, told = predict_sets([[4, 16], [4, 16]], model, non_members=[[], [6, 10, 18]])
    assert plain.probabilities == pytest.approx(predict([4, 16], model).probabilities, abs=1e-5)
    assert told.probabilities[6 - 1] < 0.25 < plain.probabilities[6 - 1]
    assert told.probabilities[22 - 1] < plain.probabilities[22 - 1] - 0.1
    assert not any({6, 10, 18} & set(h.members) for h in told.hypotheses)


def test_each_set_of_a_batch_keeps_its_own(monkeypatch):
    sets, lists = [[2, 4], [9], [5, 10]] * 4, [[6], [], [12, 7]] * 4
    alone = [predict(s, non_members=x).probabilities for s, x in zip(sets, lists, strict=True)]
    monkeypatch.setattr(spaces, "_WORK_PER_CHUNK", 100_000)
    assert [p.probabilities for p in predict_sets(sets, non_members=lists, threads=2)] == alone
    assert [p.non_members for p in predict_sets(sets[:2], non_members=[7, 3])] == [(3, 7)] * 2


def test_noise_cannot_explain_a_non_member():
    with pytest.warns(Notice, match="noise cannot help"):
        found = predict([1], "mao", non_members=[10, 12, 21], noise=0.1)
    assert found.outcome == "zero likelihood"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"non_members": [4]}, "set 2: the non-members: 4 is also an example"),
        ({"non_members": [101]}, "non-members: '101' is not"),
        ({"non_members": [[1]]}, "1 lists for 2 sets"),
        ({"non_members": [1], "model": FIXTURES / "number-network-paper-v1.safetensors"}, "input"),
    ],
)
def test_bad_non_members_name_the_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        predict_sets([[2], [4]], **options)


def test_the_command(capsys, tmp_path):
    _, out, _ = run(capsys, "number", "predict", 4, 16, "--not", 64, 9)
    assert "Examples 4, 16; not 9, 64;" in out
    assert " 64x0.00" in out
    (tmp_path / "sets.csv").write_text("x1,x2,Not\n4,16,64 9\n5,10,\n")
    words = ["number", "predict", "--sets", tmp_path / "sets.csv", "--not", 1]
    first, second = run_json(capsys, *words)["predictions"]
    assert (first["examples"], first["non_members"]) == ([4, 16], [1, 9, 64])
    assert second["non_members"] == [1]

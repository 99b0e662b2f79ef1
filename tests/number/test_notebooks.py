"""DataFrames in and out, plots on a user's axes, and what results record."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import gridmcmc
from gridmcmc import InputError, number
from support import FIXTURES, run_json

SETS = [(16, 8, 2), (5, 10)]
PADDED = [(16, 8, 2), (5, 10, None)]


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(PADDED),
        pd.DataFrame(PADDED, columns=[1, 2, 3]),
        pd.DataFrame(PADDED, columns=["x1", "x2", "x3"]).assign(id=[70, 71]),
        pd.DataFrame({"id": [70, 71], "set": SETS}),
        pd.DataFrame({"shown": ["16, 8, 2", "5 10"]}, index=pd.Index([70, 71], name="id")),
        pd.Series(SETS),
    ],
)
def test_a_frame_gives_its_rows_and_not_its_labels(frame):
    assert [p.examples for p in number.predict_sets(frame)] == SETS


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (number.predict_sets, "labels, '16, 8', look like a set"),
        (number.predict, "not one list"),
        (number.Family.multiples, "must be a list"),
        (lambda frame: number.predict([1], non_members=frame), "not one list"),
    ],
)
def test_column_labels_are_never_taken_for_numbers(function, cause):
    with pytest.raises(InputError, match=cause):
        function(pd.DataFrame([[2, 4], [3, 9]], columns=[16, 8]))


def test_a_survey_reads_back_from_its_frame():
    wide = pd.DataFrame({"Accepts: 2 4": ["6 8", "6"], "Accepts: 3": [9, None]})
    survey = number.read_survey(wide, n=10)
    from_frame, direct = (number.evaluate(d, "mixture") for d in (survey.to_frame(), survey))
    assert from_frame.to_frame().equals(direct.to_frame())
    assert from_frame.to_frame("participants").answers.tolist() == [3, 1]


def test_hypotheses_give_their_members_and_priors():
    listed = list(number.load_model("mixture", n=70).hypotheses())
    assert sum(h.probability for h in listed) == pytest.approx(1)
    members = {h.name: h.members for h in listed}
    assert members["multiples of 11"] == (11, 22, 33, 44, 55, 66)
    assert members["numbers from 63 to 66"] == (63, 64, 65, 66)
    table = number.predict([16, 8, 2, 64], "fitted").to_frame("hypotheses")
    assert table.members[0] == (2, 4, 8, 16, 32, 64)
    assert table.members.map(len).equals(table["size"])


def test_plots_draw_on_the_axes_given():
    figure = Figure()
    left, right = figure.subplots(1, 2)
    prediction = number.predict([4, 8], "mao")
    assert prediction.plot(ax=left) is figure
    assert [bar.get_height() for bar in left.patches] == list(prediction.probabilities)
    network = number.load_model(FIXTURES / "number-network-slots-v1.safetensors")
    assert network.plot(ax=right) is figure
    assert np.allclose(right.images[0].get_array().sum(axis=0), 1)


def test_results_tell_two_spaces_of_one_name_apart(capsys):
    def settings(members):
        space = number.HypothesisSpace.of(9, [number.Family.sets({"mine": members})])
        return number.predict([1], space).settings

    assert settings([1, 2]) == settings([2, 1]) != settings([1, 3])
    printed = run_json(capsys, "number", "predict", 12, "--model", FIXTURES / "space-v1.toml")
    assert [family["weight"] for family in printed["settings"]["families"]] == [0.75, 0.25]
    assert printed["gridmcmc_version"] == gridmcmc.__version__
    assert printed["hypotheses"][0]["members"] == [12]

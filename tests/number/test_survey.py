from collections import Counter

import pytest

from gridmcmc import InputError, Notice
from gridmcmc.number import PROMPTS, load_model, read_survey
from support import shared_data


def test_the_papers_survey_reads_as_it_is():
    survey = read_survey(shared_data("mao-survey.csv"))
    assert (len(survey.sensible.answers), len(survey.nonsense.answers)) == (924, 264)
    assert Counter(a.prompt.room for a in survey.answers) == {"A": 51 * 9, "B": 40 * 9, "C": 41 * 9}
    assert all(answer.numbers >= set(answer.prompt.examples) for answer in survey.answers)
    typed = read_survey(shared_data("mao-survey.csv"), unite=False).answers
    assert sum(not answer.numbers & set(answer.prompt.examples) for answer in typed) == 1154


def test_the_built_in_prompts_fit_their_concepts():
    concepts = {h.name: set(h.members) for h in load_model("mao").hypotheses()}
    assert Counter(prompt.room for prompt in PROMPTS) == {"A": 9, "B": 9, "C": 9}
    for prompt in PROMPTS:
        holders = [name for name, members in concepts.items() if members >= set(prompt.examples)]
        assert prompt.concept in holders if prompt.concept else not holders


def test_a_title_that_ends_in_a_time_and_the_na_of_r_are_passed_over(tmp_path):
    (tmp_path / "survey.csv").write_text("Saved at 10:30\nQ1: 2 4,Q2: 3\n6,NA\n")
    [answer] = read_survey(tmp_path / "survey.csv").answers
    assert (answer.prompt.examples, answer.numbers) == ((2, 4), {2, 4, 6})


def test_a_users_own_survey(tmp_path):
    path = tmp_path / "survey.csv"
    path.write_text('Time;Accepted: 1, 5, 13;Accepted: 2 4\n10:30;"7 , 9;9";\n10:31;;6\n')
    with pytest.warns(Notice, match="passed over the column 'Time'"):
        first, second = read_survey(path).answers
    assert (first.prompt.room, first.numbers) == ("B", {1, 5, 7, 9, 13})
    assert (second.participant, second.prompt.examples, second.numbers) == (1, (2, 4), {2, 4, 6})
    path.write_text("Accepted: 2 4\n6\n05.01.2020\n")
    with pytest.raises(InputError, match=r"row 3, column 'accepted: 2 4': .* a date"):
        read_survey(path)

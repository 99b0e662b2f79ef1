import csv

import numpy as np
import pytest

from gridmcmc.files.write import write_csv


def read_back(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", "  =1", "\t1", "\r1"])
def test_formulas_stay_text(tmp_path, text):
    write_csv(tmp_path / "t.csv", [text], [[text]])
    assert read_back(tmp_path / "t.csv") == [["'" + text]] * 2


def test_other_values_come_back_as_they_were(tmp_path):
    row = [-1.5, np.float64(-0.1), np.int64(-3), None, np.nan, True, 'a,"b"\nc', "größe"]
    write_csv(tmp_path / "t.csv", list("abcdefgh"), [row])
    expected = ["-1.5", "-0.1", "-3", "", "", "true", 'a,"b"\nc', "größe"]
    assert read_back(tmp_path / "t.csv")[1] == expected


def test_a_failure_keeps_the_earlier_file(tmp_path):
    write_csv(tmp_path / "t.csv", ["a"], [[1]])
    with pytest.raises(ValueError, match="2 cells"):
        write_csv(tmp_path / "t.csv", ["a"], [[2], [3, 4]])
    assert read_back(tmp_path / "t.csv") == [["a"], ["1"]]


def test_control_characters_are_spelled_out(tmp_path):
    write_csv(tmp_path / "t.csv", ["a\0"], [["\x1b[2J\x9b\ud800"]])
    assert read_back(tmp_path / "t.csv") == [["a\\x00"], ["\\x1b[2J\\x9b\\ud800"]]

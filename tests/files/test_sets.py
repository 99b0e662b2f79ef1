import datetime

import openpyxl
import pytest

from gridmcmc import InputError, Notice
from gridmcmc.number.lists import parse_numbers
from gridmcmc.number.set_files import read_sets

CLEAN = [(16, 8, 2), (6, 6)]


@pytest.mark.parametrize(
    "text",
    [
        "16 8 2\n6;6\n",
        "# wave 1\n16 , 8 , 2\n\n6,6,\n",
        'Sets of wave 1\n\nset\n"16, 8, 2"\n"6, 6"\n',
        "set\n16,8,2\n6,6\n",
        "sep=;\nx1;x2;x3;\n16;8;2;\n;;;\n6;6;;\n",
        "id;Set;rt\n1;16,8,2;900\n2;6,6;850\n",
        ",0,1,2\n0,16,8,2.0\n1,6,6,\n",
        "trial\ta\tb\tc\n1\t16\t8\t2\n2\t6\t6\n",
        "1. 16, 8, 2\n2. 6, 6\n",
        "(1) 16 8 2\n(2) 6 6\n",
        "[[16 8 2]\n [6 6]]\n",
        "[\n [\n  16,\n  8,\n  2\n ],\n [6, 6]\n]",
        '{"sets": ["16 8 2", [6, 6]]}',
        '{"set": [16, 8, 2]}\n{"set": [6, 6]}',
        "16.000000,8.000000,2.000000\n6.000000,6.000000,nan\n",
        '"V1" "V2" "V3"\n"a" 16 8 2\n"b" 6 6 NA\n',
        "V1 V2 V3 \n1 16 8 2 \n2 6 6 NA \n",
        "x1 x2\n16 8 2\n6 6\n",
        '"x"\n"1" "16 8 2"\n"2" "6 6"\n',
    ],
)
def test_sets_as_people_save_them(tmp_path, text):
    (tmp_path / "sets.csv").write_text(text)
    assert read_sets(tmp_path / "sets.csv", 100) == [(examples, ()) for examples in CLEAN]


def test_sets_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Wave 1"], [], [16, 8, 2.0], ["6, 6"]]:
        book.active.append(row)
    book.save(path := tmp_path / "sets.xlsx")
    assert read_sets(path, 100) == [(examples, ()) for examples in CLEAN]
    book.active.append([datetime.date(2024, 5, 1)])
    book.save(path)
    with pytest.raises(InputError, match=r"sheet 'Sheet': row 5: .*into a date"):
        read_sets(path, 100)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Jan-05\n3 4\n", "line 1: .*into a date"),
        ("3 4\n#NAME?\n", "line 2: .*formula"),
        ("3 4\n1,68E+11\n", "line 2: .*into a number"),
        ("l6 8 2\n3 4\n", "line 1: 'l6' is not"),
        ("{3, 9}, {40, 50}\n", "line 1: numbers follow this bracket"),
        ("1) 3 9\n3) 4 5\n", "line 1: numbers follow this bracket"),
        ("x1 x2\n27 41 44 8\n31 64 60 9\n", "line 2 has more cells"),
        ("2.000 4\n", "'2.000' is not"),
        ("1,500\n", "thousands"),
        ("id,set\n1,\n", "line 2, column 'set': there is no example"),
        ("id,set\n1,3,4\n", "line 2 has more cells"),
        ("shown,rt\n3,40\n", "which columns"),
    ],
)
def test_bad_sets_name_the_place(tmp_path, text, cause):
    (tmp_path / "sets.csv").write_text(text)
    with pytest.raises(InputError, match=f"sets.csv: .*{cause}"):
        read_sets(tmp_path / "sets.csv", 10_000)


def test_an_endless_list_is_refused():
    with pytest.raises(InputError, match="10,000 numbers"):
        parse_numbers(iter(lambda: 1, 0), 100)


def test_bare_numbering_is_kept_and_pointed_out(tmp_path):
    (tmp_path / "sets.txt").write_text("1 9 27\n2 40 50\n")
    with pytest.warns(Notice, match="begin with 1, 2"):
        assert read_sets(tmp_path / "sets.txt", 100) == [((1, 9, 27), ()), ((2, 40, 50), ())]

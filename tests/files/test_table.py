import datetime

import numpy as np
import openpyxl
import pytest

from gridmcmc import InputError
from gridmcmc.files.frames import make_frame
from support import read_table

CLEAN = [("café", "1, 2"), ("b", "3")]


def read(path):
    return [(row["name"], row["set"]) for row in read_table(path, ["name", "set"]).rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'name,set\ncafé,"1, 2"\nb,3\n',
        "Name;SET;\r\ncafé;1, 2;\r\n;;\r\nb;3;\r\n",
        "My study, wave 1\n\nset\t name \n1, 2\tcafé\n3\tb",
        "sep=:\nname:set\ncafé:1, 2\nb:3\n",
        'sep=,\nname, set\ncafé, "1, 2"\nname, set\nb, 3\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "table.csv").write_bytes(text.encode(encoding))
    assert read(tmp_path / "table.csv") == CLEAN


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    damaged = [["date", datetime.date(2020, 5, 1)], ["long", 1.01e24]]
    for row in [["Title"], [], ["Name", "Set"], ["café", "1, 2"], ["b", 3.0], *damaged]:
        sheet.append(row)
    book.save(tmp_path / "table.xlsx")
    assert read(tmp_path / "table.xlsx") == [
        *CLEAN,
        ("date", "2020-05-01T00:00:00"),
        ("long", "1.01E+24"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"name,set\n", "no rows"),
        (b"name,sets\na,1\n", "columns name, set.*'name, sets'"),
        (b"name,set\na,1,2\n", "row 2 has more cells"),
        (b'name,set\na,"1\nb,2\n', "row 2 cannot be read"),
        (b"name,set,set\na,1,2\n", "two columns are named 'set'"),
        (b"PK\x03\x04 and no more", "damaged"),
    ],
)
def test_bad_tables_name_the_cause(tmp_path, content, cause):
    (tmp_path / "table.csv").write_bytes(content)
    with pytest.raises(InputError, match=f"table.csv: .*{cause}"):
        read(tmp_path / "table.csv")


def test_a_cell_knows_its_place(tmp_path):
    (tmp_path / "table.csv").write_text("title\n\nname,set\na,x\n")
    [row] = read_table(tmp_path / "table.csv", ["set"]).rows
    with pytest.raises(InputError, match="row 4, column 'set': no"), row.at("set"):
        raise InputError("no")


def test_a_data_frame_is_a_table(tmp_path):
    frame = make_frame(
        ["ID", "Set", "p"], [["a", "16 8", 1.0], ["b", None, 0.25], ["c", "7", None]]
    )
    frame.to_csv(tmp_path / "t.csv", index=False)
    for source in (frame, frame.set_index("ID"), frame.convert_dtypes()):
        table = read_table(source, ["id", "set"])
        assert [row.cells for row in table.rows] == [
            ["a", "16 8", "1"],
            ["b", "", "0.25"],
            ["c", "7", ""],
        ]
    assert table.header == read_table(tmp_path / "t.csv", ["id"]).header
    with pytest.raises(InputError, match="the DataFrame: no header was found with the columns x"):
        read_table(frame, ["x"])


def test_lists_in_the_cells_of_a_data_frame_are_text():
    values = [[16, 8], np.array([[0, 1], [np.nan, 0]]), ["01/10", "11/00"]]
    rows = read_table(make_frame(["x"], [[value] for value in values]), ["x"]).rows
    assert [row["x"] for row in rows] == ["16 8", "0 1/? 0", "01/10\n11/00"]

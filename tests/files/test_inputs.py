"""Files as other programs save them, each with its right result, and others of the same kinds."""

import csv
import json
import zipfile

import numpy as np
import pytest
from scipy.io import savemat

from gridmcmc import (
    InputError,
    Notice,
    TrialSet,
    load_model,
    read_choices,
    read_images,
    tabulate_responses,
)
from gridmcmc.grid.batch.problems import read_problems
from gridmcmc.number import read_responses
from gridmcmc.number.set_files import read_sets
from gridmcmc.study.readers import forms, jatos, participants
from support import FIXTURES, read_table, run_json

pytestmark = pytest.mark.filterwarnings("error::gridmcmc.Notice", "ignore:.*its input is left out")

IMAGES, NUMBERS, RESPONSES = (FIXTURES / "inputs" / n for n in ("images", "numbers", "responses"))
TRIALS = TrialSet.load(RESPONSES / "trials.json")
BARS = [
    "###../...../...../...../.....",
    "...../.###./...../...../.....",
    "...../...../...../..###/.....",
]
CORNER = ["##./.../..."]
TALL = ["#####" + "/..#.." * 6, "#..../" * 6 + "#####"]
BY_BUTTON = {"columns": {"choice": "response"}, "counted_from": 0}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="file.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "grid", "expected"),
    [
        ("images-last-axis.npy", 5, BARS),
        ("stacked-5x5.csv", 5, BARS),
        ("csvwrite-5x5x3.csv", 5, BARS),
        ("images.npz", None, BARS),
        ("images.mat", None, BARS),
        ("flat-7x5.csv", (7, 5), TALL),
        ("image-r-write-table.txt", None, CORNER),
        ("cells-as-text.json", None, CORNER),
        ("stars.txt", None, CORNER),
        ("plus-minus.json", None, [*CORNER, ".../.##/..."]),
    ],
)
def test_images_that_are_read(name, grid, expected):
    assert read_images(IMAGES / name, grid=grid).texts() == expected


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("grid-40x40-crisp.png", "40x40 cells, but images go from 2x2 to 32x32"),
        ("flat-last-column-empty.csv", "row 2, column 9: this cell is empty"),
        ("flat-7x5.csv", "--grid"),
        ("prolog.svg", "an SVG picture"),
        ("dots-in-ruled-grid.png", "lines of a 5x5 grid.*Dots"),
        ("arc-mixed-sizes.json", "is 3x3, but image 1 is 2x2"),
    ],
)
def test_images_that_are_refused(name, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read_images(IMAGES / name)


@pytest.mark.parametrize(
    ("name", "notice"),
    [
        ("images-last-axis.npy", "If it holds 3 of 5x5"),
        ("arc-two-colours.json", "no cell is blank"),
        ("stacked-5x5.csv", "3 images of 5x5, give --grid 5x5"),
        ("csvwrite-5x5x3.csv", "3 images of 5x5, give --grid 5x5"),
    ],
)
def test_images_that_get_a_notice(name, notice):
    with pytest.warns(Notice, match=notice):
        read_images(IMAGES / name)


@pytest.mark.parametrize("seed", range(6))
def test_the_grid_settles_every_arrangement(tmp_path, seed):
    rng = np.random.default_rng(seed)
    grid = tuple(rng.integers(3, 9, 2).tolist())
    cells = rng.integers(0, 2, (rng.choice([2, 9, 11]), *grid))
    blocks = np.vstack(cells), np.hstack(cells), cells.reshape(len(cells), -1)
    for block in blocks:
        np.savetxt(tmp_path / "a.csv", block, "%d", ",")
        np.savetxt(tmp_path / "b.txt", 2 * block - 1)
        np.savetxt(tmp_path / "c.txt", block, "%d", "")
        for source in (block, block.astype(str).tolist(), *tmp_path.glob("?.*")):
            assert np.array_equal(read_images(source, grid=grid), cells)
    assert np.array_equal(read_images(np.dstack(cells), grid=grid), cells)


def test_rows_that_may_be_images_side_by_side_get_a_notice(saved):
    with pytest.warns(Notice, match="Each of the 3 rows"):
        read_images(saved("1,0,0,0,1,0,0,0,1\n" * 3))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            "c1,c2,c3,c4,c5,c6,c7,c8,c9\n1,1,0,0,,0,0,0,0\n0,1,0,0,,0,0,0,1",
            "column 5: this cell is empty",
        ),
        ("1,-1\n0,1", "both -1 and 0"),
        ("1,NA\nNA,1", "NA may mean blank or hidden"),
        (b"\x80\x04\x95", "a pickle"),
        (b"{\\rtf1 010/111/010}", "rich text"),
        (b"MATLAB 7.3 MAT-file", "-v7"),
    ],
)
def test_doubtful_cells_and_other_formats_are_refused(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_images(saved(content))


@pytest.mark.parametrize("name", ["a.npz", "a.mat"])
def test_several_arrays_are_listed_unless_their_names_choose(tmp_path, name):
    def save(**arrays):
        np.savez(path, **arrays) if name == "a.npz" else savemat(path, arrays)

    path = tmp_path / name
    save(first=np.eye(2), second=np.eye(2))
    with pytest.raises(InputError, match="2 arrays: 'first', 'second'"):
        read_images(path)
    save(examples=np.eye(2), queries=1 - np.eye(2))
    assert read_images(path, noun="query").texts() == [".#/#."]
    save(objects=np.array([[1, "a"]], dtype=object))
    with pytest.raises(InputError, match=r"Python objects|cell array"):
        read_images(path)


def test_a_damaged_matlab_file_does_not_crash_python(saved):
    content = bytearray((IMAGES / "images.mat").read_bytes())
    content[184] = 0xDD  # the type of the array's values
    with pytest.raises(InputError, match="damaged"):
        read_images(saved(bytes(content)))


def test_an_array_is_a_batch_of_problems():
    path = IMAGES / "boards.npy"
    for source in path, np.load(path), np.load(path)[:, None]:
        _, problems = read_problems(source, None, "image")
        assert [(p.name, p.images.texts()) for p in problems] == [
            ((str(index),), [bar]) for index, bar in enumerate(BARS)
        ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sets-one-line.json", [(3, 9, 27), (40, 50, 70)]),
        ("sets-numbered.txt", [(9, 27, 81), (40, 50, 70)]),
        ("sets-r-write-table.txt", [(9, 27, 81), (40, 50, 70)]),
        ("sets-savetxt.txt", [(9, 27), (40, 50)]),
        ("sets-r-na.csv", [(9, 27, 81), (40,)]),
    ],
)
def test_sets(name, expected):
    assert read_sets(NUMBERS / name, 100) == [(members, ()) for members in expected]


def test_row_names_from_r_are_passed_over(saved):
    path = NUMBERS / "counts-r-write-table.tsv"
    clean = read_responses(saved("set,target,yes,no\n3 9,27,3,1\n40 50,60,2,2\n"))
    assert read_responses(path).sets == clean.sets
    text = path.read_text()
    for form in text, text.replace("\t", " "), text.replace("\t", ","), text.replace('"', ""):
        rows = read_table(saved(form), ["set"]).rows
        assert [(row["set"], row["no"]) for row in rows] == [("3 9", "1"), ("40 50", "2")]


@pytest.mark.parametrize(
    ("name", "columns", "people", "left_out"),
    [
        ("qualtrics-legacy.csv", None, 2, {forms.PREVIEW: 2, forms.SPAM: 2, forms.UNFINISHED: 1}),
        (
            "qualtrics-legacy.csv",
            {"4 12 16": "Q1"},
            2,
            {forms.PREVIEW: 2, forms.SPAM: 2, forms.UNFINISHED: 1},
        ),
        ("qualtrics-german.csv", None, 1, {forms.UNFINISHED: 1}),
        ("qualtrics-masked.csv", None, 3, {}),
        ("forms-german.csv", None, 1, {participants.ANSWERED_AGAIN: 2}),
    ],
)
def test_forms(name, columns, people, left_out):
    account = tabulate_responses(RESPONSES / name, columns=columns)
    assert (account.participants, account.left_out) == (people, left_out)


@pytest.mark.parametrize("dropped", [0, 2])
def test_a_german_export_without_one_of_its_header_rows(saved, dropped):
    lines = (RESPONSES / "qualtrics-german.csv").read_text("utf-8").splitlines()
    del lines[dropped]
    account = tabulate_responses(saved("\n".join(lines)))
    assert (account.participants, account.left_out) == (1, {forms.UNFINISHED: 1})


@pytest.mark.parametrize(
    "form",
    [
        "時刻,メール,Accepts: 4 12\n2026/09/01 10:00:00,a@x.jp,8\n2026/09/01 10:05:00,a@x.jp,16",
        "Accepts: 4 12,Adresse e-mail\n8,a@example.org\n16,A@example.org",
    ],
)
def test_addresses_are_found_by_their_place_or_heading(saved, form):
    assert tabulate_responses(saved(form)).left_out == {participants.ANSWERED_AGAIN: 1}


def test_an_unknown_language_is_never_counted_silently(saved):
    text = (RESPONSES / "qualtrics-german.csv").read_text("utf-8")
    path = saved(text.replace("Falsch", "Epätosi"))
    with pytest.raises(InputError, match=r"language that is known.*--keep-unfinished"):
        tabulate_responses(path)
    assert tabulate_responses(path, keep_unfinished=True).participants == 2
    with pytest.raises(InputError, match=r"language that is known.*numeric values"):
        tabulate_responses(saved(text.replace("IP-Adresse,,", "Roskaposti,,")))
    path = saved("Osoite,Accepts: 4 12\na@example.org,8\na@example.org,16\n")
    with pytest.warns(Notice) as notices:
        tabulate_responses(path)
    assert "participant=osoite" in str(notices[0].message)
    assert tabulate_responses(path, columns={"participant": "osoite"}).participants == 1


@pytest.mark.parametrize(
    ("name", "column", "expected"),
    [
        ("psychopy-quotes.csv", "key_resp.keys", [2, 3]),
        ("pavlovia-clicks.csv", "mouse.clicked_name", [2]),
    ],
)
def test_psychopy(name, column, expected):
    columns = {"trial_id": "item", "choice": column, "ignore": "textbox.text"}
    choices = read_choices(RESPONSES / name, TRIALS, columns=columns, counted_from=1)
    assert [(a.participant, a.choice) for a in choices.answers] == [(0, c) for c in expected]


@pytest.mark.parametrize("text", ['a "b", c', '"a", "b" c', '"a" b', 'a, "b"', 'a "b",\nc'])
def test_undoubled_quotes_shift_no_cell(saved, text):
    cell = f'"{text}"' if "," in text else text
    rows = read_table(saved(f'list,text,id\n"[1, 2]",{cell},7\n,,8\n'), ["id"]).rows
    assert [row.cells for row in rows] == [["[1, 2]", text, "7"], ["", "", "8"]]


@pytest.mark.parametrize(
    ("name", "expected", "left_out"),
    [
        ("jatos-two-components.zip", [0, 1, 0], {}),
        ("jatos-repeat-run.zip", [0, 1, 2], {participants.TOOK_PART_AGAIN: 3}),
    ],
)
def test_a_jatos_run_is_one_participant(tmp_path, name, expected, left_out):
    with zipfile.ZipFile(RESPONSES / name) as archive:
        archive.extractall(tmp_path)
    for source in RESPONSES / name, tmp_path:
        choices = read_choices(source, TRIALS, **BY_BUTTON)
        assert [(a.participant, a.choice) for a in choices.answers] == [(0, c) for c in expected]
        assert choices.left_out == left_out


def test_jatos_runs_without_metadata_and_in_the_sandbox(tmp_path):
    with zipfile.ZipFile(RESPONSES / "jatos-repeat-run.zip") as archive:
        archive.extractall(tmp_path)
    metadata = tmp_path / "metadata.json"
    metadata.write_text(metadata.read_text().replace("GeneralMultiple", "MTSandbox", 1))
    assert read_choices(tmp_path, TRIALS, **BY_BUTTON).left_out == {jatos.SANDBOX_RUN: 3}
    metadata.unlink()
    assert tabulate_responses(tmp_path, trials=TRIALS, **BY_BUTTON).answers_each == (3, 3)


def test_a_very_long_cell(saved):
    path = saved(f'trial_id,choice,stimulus\n{TRIALS.trials[0].id},0,"{"x" * 140_000}"\n')
    assert len(read_choices(path, TRIALS, columns={"ignore": "stimulus"}).answers) == 1


def run_of(participant, times, **marks):
    rows = [
        {"task": "grid", "participant": participant, "trial_id": trial.id, "choice": 0, "rt": rt}
        | marks
        for trial, rt in zip(TRIALS, times, strict=False)
    ]
    return json.dumps({"format": "gridmcmc-responses", "version": 1, "rows": rows})


def test_answers_are_left_out_by_time(capsys, saved):
    words = [
        "responses",
        saved(run_of("a", [51, 200, 9001])),
        "--trials",
        RESPONSES / "trials.json",
    ]
    account = run_json(capsys, *words, "--min-rt", 200, "--max-rt", 9000)
    reasons = ["the response time is under 200", "the response time is over 9000"]
    assert (account["answers"], account["left_out"]) == (1, dict.fromkeys(reasons, 1))
    path = saved("set;answer;key.rt\n4 12;8;0,05\n6 9;3;[1.2]\n")
    assert tabulate_responses(path, columns={"rt": "key.rt"}, min_rt=0.2).answers == 1
    with pytest.raises(InputError, match="--column rt=NAME"):
        tabulate_responses(path, min_rt=0.2)
    with pytest.raises(InputError, match="max_rt is 1"):
        tabulate_responses(path, min_rt=2, max_rt=1)


def test_an_abandoned_run_is_left_out_or_marked(saved, tmp_path):
    whole = run_of("a", [900] * 3, planned=3, finished=True)
    parts = [run_of(name, [900], planned=3, finished=False) for name in "ab"]
    path, out = saved("\n".join([*parts, whole]), "results.txt"), tmp_path / "out.csv"
    account = tabulate_responses(path, trials=TRIALS)
    assert (account.answers_each, account.left_out) == ((3,), {forms.ABANDONED: 2})
    account = tabulate_responses(path, out, trials=TRIALS, keep_unfinished=True)
    assert (account.answers_each, account.unfinished) == ((3, 1), (1,))
    assert "who did not finish: 1." in str(account)
    marks = [row["finished"] for row in csv.DictReader(out.read_text().splitlines())]
    assert marks == ["true"] * 3 + ["false"]


def test_a_model_file_without_its_kind():
    with pytest.raises(InputError, match="the key model is missing"):
        load_model(FIXTURES / "inputs" / "tables" / "model-without-model-key.toml")

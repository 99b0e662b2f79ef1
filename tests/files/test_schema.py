"""Every column of a table is used, named or refused, and means the same in each command."""

import csv
import io
import json
import warnings

import numpy as np
import openpyxl
import pandas as pd
import pytest

import gridmcmc as g
from gridmcmc import InputError, Notice
from gridmcmc.grid.batch.problems import read_problems
from gridmcmc.grid.fitting.reading import read_observations
from gridmcmc.number.set_files import read_sets
from gridmcmc.study.experiment.items import read_items
from support import FIXTURES, run, run_json

TABLES = FIXTURES / "inputs" / "tables"
TRIALS = g.TrialSet.load(FIXTURES / "trials-v1.json")
BAR, POST, _ = (trial.id for trial in TRIALS.trials[:3])
A, B, C = "##./.../...", ".../##./...", "#../#../..."
HOLE = ".?#/.../..."


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def source(given):
    """A fixture by its name, or a file with this text."""
    if not isinstance(given, str):
        return given
    if "\n" not in given:
        return TABLES / given
    with open("t.csv", "w", encoding="utf-8") as file:  # noqa: PTH123
        file.write(given)
    return "t.csv"


def noticed(read, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return read(*arguments, **options), "\n".join(str(w.message) for w in caught)


def sets(given, **columns):
    return read_sets(source(given), 100, columns)


def examples(given, **columns):
    return g.read_images(source(given), noun="example", columns=columns).texts()


def problems(given, **columns):
    found = read_problems(source(given), None, "image", columns)[1]
    return {problem.name[0]: problem.fault or problem.images.texts() for problem in found}


def observed(given, trials=None, counted_from=None, **columns):
    options = {"by": None, "given_cells": False, "by_ratio": True, "leave_out_every": None}
    options |= {"trials": trials, "columns": columns, "counted_from": counted_from}
    return read_observations(source(given), **options)[0]


def drawings(given, **columns):
    """Each answer's participant, count, and examples followed by its image."""
    found = observed(given, **columns)
    images = [list(found.sets)[found.joints[option]].texts() for option in found.options]
    return list(zip(found.labels["participant"], found.counts, images, strict=True))


def prompts(given, **columns):
    items = read_items(source(given), "complete", columns)
    return [(item.examples.texts(), str(item.image)) for item in items]


def completed(given, **columns):
    result = g.complete(source(given), model="pixel", columns=columns)
    return result.examples.texts(), result.images.texts()


def lists(given, **columns):
    return g.tabulate_responses(source(given), columns=columns).to_frame().values.tolist()


def judgments(given, **columns):
    responses = g.number.read_responses(source(given), n=20, columns=columns)
    return responses.to_frame().values.tolist()


def number_prompts(given, **columns):
    return g.write_number_experiment("site", source(given), columns=columns).trials_per_participant


PLAIN = {
    sets: "set\n6 12\n20 40\n",
    examples: f"image\n{A}\n{B}\n",
    problems: f"problem,image\na,{A}\na,{B}\n",
    drawings: f"participant,examples,image\na,{A},{B}\nb,{B},{C}\n",
    prompts: f"examples,image\n{A},{HOLE}\n{B},{HOLE}\n",
    completed: f"examples,image\n{A},{HOLE}\n{A},{HOLE}\n",
    lists: "participant,set,answer\na,4 12,8 20\nb,6 9,3 12\n",
    judgments: "participant,set,target,response\na,4 12,8,yes\nb,6 9,3,no\n",
    number_prompts: "set\n6 12\n20 25\n",
}
EVERY_READER = pytest.mark.parametrize("read", PLAIN, ids=lambda read: read.__name__)


def with_column(text, *cells):
    return "".join(f"{row},{cell}\n" for row, cell in zip(text.splitlines(), cells, strict=True))


def members(*found):
    return [(examples, ()) for examples in found]


@pytest.mark.parametrize(
    ("read", "given", "expected", "notice"),
    [
        (sets, "sets-not1-not2.csv", [((6, 12, 18), (9, 15)), ((20, 40), (30, 50))], ""),
        (sets, "sets-with-rating1.csv", members((6, 12, 18), (20, 40)), "'rating1'"),
        (sets, "sets-r-subset-rows.tsv", members((6, 12, 18), (35, 45), (11, 22)), ""),
        (sets, "sets-r-one-row.csv", members((6, 12, 18)), ""),
        (sets, "sets-pandas-printed.txt", members((35, 45), (11, 22)), ""),
        (sets, "sets-spaced-trial.txt", members((6, 12), (35, 45)), "'trial'"),
        (sets, "sets-hash-name.csv", members((20, 40)), "line 2 holds numbers"),
        (sets, "Even numbers: 2 4\n6 12\n", members((6, 12)), "line 1 holds numbers"),
        (sets, "set,x1,x2\n6 12,3,4\n", members((6, 12)), "'x1', 'x2'"),
        (sets, "set,x1,x2\nA,3,4\nB,5,6\n", members((3, 4), (5, 6)), "'set'"),
        (sets, "x1,x2,not1,rating\n3,4,NA,7\n", members((3, 4)), "'rating'"),
        (sets, "set,examples\n7,3 4\n9,5 6\n", members((3, 4), (5, 6)), "'set'"),
        (sets, "    set\n1 35 45\n2 11 22\n", members((35, 45), (11, 22)), ""),
        (sets, "x1 x2\n27 41 44\n31 64 60\n", members((41, 44), (64, 60)), "one cell short"),
        (sets, "set\n16,8\n6,7\n", members((16, 8), (6, 7)), ""),
        (sets, "set,x1,x2,rt\n3,6,12,500\n7,20,40,700\n", members((6, 12), (20, 40)), "'set'"),
        (sets, "  x1 x2\n3  6 12\n7 20 40\n", members((6, 12), (20, 40)), ""),
        (sets, "one two\n3 2 4\n5 9 3\n", members((3, 2, 4), (5, 9, 3)), "name of its row"),
        (sets, "set\n2  35 45\n3  11 22\n", members((2, 35, 45), (3, 11, 22)), "name of its row"),
        (sets, "Participant A1\n6 12\n20 40\n", members((6, 12), (20, 40)), ""),
        (sets, "6,12,-99\n20,None,NA\n", members((6, 12), (20,)), ""),
        (
            examples,
            f'[{{"image": "{A}", "label": "yes"}},\n{{"image": "{B}", "label": "no"}}]',
            [A],
            "non-member",
        ),
        (examples, f'{{"examples": ["{A}"], "negatives": ["{B}"]}}\n', [A], "'negatives'"),
        (
            examples,
            pd.DataFrame({"image": [A, B]}, pd.Index(["yes", "no"], name="label")),
            [A],
            "non-member",
        ),
        (examples, pd.DataFrame({"examples": [list(np.array(g.read_images([A, B])))]}), [A, B], ""),
        (examples, "P1\n1 1 0\n0 0 0\n0 0 0\n", [A], ""),
        (
            problems,
            f"problem,image,role,label\np,{A},example,yes\np,{B},query,\n",
            {"p": [A]},
            "query",
        ),
        (judgments, "set,x1,x2,target,yes,no\n1,4,6,8,1,3\n", [["4 6", 8, 4, 1]], "'set'"),
        (sets, "My sets\n6\t12\n20\t40\n", members((6, 12), (20, 40)), ""),
        (examples, f"image,label\n{A},T\n{B},N\n", [A, B], "column 'label'"),
        (problems, f"problem,image\n01,{A}\n001,{B}\n", {"01": [A, B]}, "same problem as '01'"),
        (
            problems,
            f"problem,split,image\np,train,{A}\nq,test,{B}\n",
            {"p": [A], "q": [B]},
            "'split'",
        ),
        (examples, "images-negative-label.csv", [A, B], "row 4. They were left out"),
        (examples, f"image,member\n{A},TRUE\n{B},FALSE\n", [A], "non-member"),
        (examples, f"example1,example2,query\n{A},{B},{C}\n", [A, B], ""),
        (examples, f"example1,example2\n{A},{B}\n{C},NA\n", [A, B, C], ""),
        (examples, "a,b,member\n1,0,1\n0,1,1\n1,1,0\n1,1,0\n", ["#./.#"], "non-member"),
        (examples, "My images, week two\n1,1,0\n0,0,0\n0,0,0\n", [A], ""),
        (examples, pd.DataFrame({"image": [A, B], "label": [1, 0]}), [A], "non-member"),
        (problems, "batch-role-query.csv", {"a": [A]}, "as query"),
        (problems, f"problem,label,image\n1,yes,{A}\n1.0,no,{B}\n", {"1": [A]}, "non-member"),
        (problems, f"problem,image1,image2\na,{A},{B}\n", {"a": [A, B]}, ""),
        (problems, f"image,label\n{A},yes\n{B},no\n", {"2": [A], "3": [B]}, "'label'"),
        (prompts, "prompts-example1-example2.csv", [([A, B], HOLE)], ""),
        (completed, "complete-prompts-table.csv", ([A, B], [HOLE]), ""),
        (
            drawings,
            "fit-example-singular.csv",
            [("a", 1, [A, ".##/.../..."]), ("b", 1, [".#./.#./...", C])],
            "",
        ),
        (drawings, "fit-count-column.csv", [("a", 40, [A]), ("b", 1, [C])], ""),
        (drawings, "fit-r-na-examples.csv", [("a", 1, [A]), ("b", 1, [".#./.#./...", C])], ""),
        (
            drawings,
            "fit-r-subset-rows.tsv",
            [("a", 1, ["##./.../.##"]), ("b", 1, [".#./.#./..."])],
            "",
        ),
        (
            drawings,
            "fit-json-in-cell.csv",
            [("a", 1, ["##./.../.##"]), ("b", 1, [".#./.#./.#."])],
            "",
        ),
        (drawings, f"example10,example2,image\n{A},{B},{C}\n", [("", 1, [B, A, C])], ""),
        (drawings, f"examples,example1,image\n{A},{B},{C}\n", [("", 1, [A, C])], "'example1'"),
        (drawings, f"subject,image\na,NA\nb,{A}\n", [("b", 1, [A])], "1 rows have no image"),
        (drawings, f"a,{B}\nsubject,image\nb,{A}\n", [("b", 1, [A])], "row 1 stands above"),
        (judgments, "set,target,response,freq\n4,8,1,3\n4,8,0,2\n", [["4", 8, 5, 3]], ""),
        (judgments, "example1,example2,target,yes,no\n4,6,8,1,3\n", [["4 6", 8, 4, 1]], ""),
    ],
)
def test_tables_that_are_read(read, given, expected, notice):
    found, notices = noticed(read, given)
    assert found == expected
    assert notice in notices and bool(notice) == bool(notices)


@pytest.mark.parametrize(
    ("read", "added"),
    [
        *((read, ("label", "yes", "no")) for read in (sets, drawings, prompts, number_prompts)),
        *((read, ("role", "learn", "test")) for read in (sets, drawings, prompts, completed)),
        *((read, ("role", "shown", "drawn")) for read in (examples, problems)),
        *((read, ("count", 1, 40)) for read in (examples, problems, lists)),
        *((read, ("n", 1, 40)) for read in (examples, problems, drawings, judgments)),
        *((read, ("not1", 7, 11)) for read in (lists, judgments, number_prompts)),
        *((read, ("non-members", C, C)) for read in (examples, problems, drawings, prompts)),
        *((read, ("foil", C, A)) for read in (examples, problems, drawings, prompts, completed)),
        *((read, ("negative", "TRUE", "FALSE")) for read in (examples, problems, drawings)),
        (drawings, ("yes", 3, 4)),
        (judgments, ("rating", 0, 1)),
        (sets, ("examples", "3 4", "5 6")),
    ],
)
def test_a_column_that_would_change_the_meaning_is_refused_with_its_flag(read, added):
    text = with_column(PLAIN[read], *added)
    with pytest.raises(InputError, match=f"--column ignore={added[0]}"):
        read(text)
    assert read(text, ignore=added[0]) == read(PLAIN[read])


@EVERY_READER
def test_one_notice_names_the_columns_that_were_passed_over(read):
    text = with_column(with_column(PLAIN[read], "Mood", "calm", "sad"), "age", 31, 45)
    text = with_column(with_column(text, "rt", 900, 850), "empty", "", "NA")
    found, notices = noticed(read, text)
    assert found == read(PLAIN[read]) == read(text, ignore=["mood", "Age"])
    assert notices.count("\n") == 0 and "passed over the columns 'Mood', 'age'." in notices


@EVERY_READER
@pytest.mark.parametrize("rows", [1, 2])
@pytest.mark.parametrize("names", [("1", "2"), ("7", "3"), ("0", "1"), ("first", "a b")])
@pytest.mark.parametrize("form", ["tabs", "quoted", "quoted and spaced", "commas"])
def test_a_header_that_is_one_cell_short_means_row_names(read, rows, names, form):
    header, *body = (line.split(",") for line in PLAIN[read].splitlines()[: rows + 1])
    plain = "".join(",".join(cells) + "\n" for cells in [header, *body])
    separator = {"tabs": "\t", "quoted and spaced": " "}.get(form, ",")
    quoting = csv.QUOTE_ALL if "quoted" in form else csv.QUOTE_MINIMAL
    writer = csv.writer(file := io.StringIO(), delimiter=separator, quoting=quoting)
    writer.writerows([header, *([name, *cells] for name, cells in zip(names, body, strict=False))])
    assert noticed(read, file.getvalue())[0] == read(plain)


@EVERY_READER
def test_a_printed_data_frame_is_a_table(read):
    frame = pd.read_csv(io.StringIO(PLAIN[read])).set_axis([3, 12])
    assert read(frame.to_string() + "\n") == read(PLAIN[read])


def test_the_flag_names_a_column():
    with pytest.raises(InputError, match=r"which column holds the answers.*image=drawing"):
        drawings("fit-image-and-drawing.csv")
    [(_, _, images), _] = drawings("fit-image-and-drawing.csv", image="drawing", examples="image")
    assert images == [A, ".##/.../..."]
    text = f"x1,x2,image,n\n{A},{B},{C},2\n{A},{B},{C},0\n"
    with pytest.raises(InputError, match="--column examples=x"):
        drawings(text)
    assert drawings(text, examples="x", count="n") == [("", 2, [A, B, C])]
    with pytest.raises(InputError, match="no column 'who'"):
        drawings(PLAIN[drawings], participant="who")
    with pytest.raises(InputError, match=r"'label'.*--column ignore=label"):
        sets("sets-yes-no-label.csv")


@pytest.mark.parametrize(
    ("read", "given", "cause"),
    [
        (sets, '[{"set": [2, 4], "label": "no"}]\n', "labels or non-members"),
        (sets, '[{"set": [2, 4], "not1": 9}]\n', "labels or non-members"),
        (sets, "not\n2\n3\n", "which columns"),
        (number_prompts, "set,room\n2,4,A\n3,5,B\n", "double quotes"),
        (examples, "participant,image\n1,\n3,cat\n4,dog\n", "row 2 has no image"),
        (drawings, f"trial_type,stimulus,image\ndraw,{A},{B}\n", "'image' or 'stimulus'"),
    ],
)
def test_other_tables_that_are_refused(read, given, cause):
    with pytest.raises(InputError, match=cause):
        noticed(read, given)


def test_queries_keep_their_labelled_rows():
    with pytest.warns(Notice, match="'type'"):
        path = source(f"image,type\n{A},positive\n{B},negative\n")
        assert g.read_images(path, noun="query").texts() == [A, B]


def test_a_heading_stays_text_in_the_flag():
    with pytest.raises(InputError, match=r"--column 'ignore=\$\(old image\)'"):
        drawings(with_column(PLAIN[drawings], "$(old image)", C, A))


@pytest.mark.parametrize("heading", ["participant", "Subject ID", "workerid", "PROLIFIC_PID", "id"])
def test_a_participant_is_the_same_in_each_table(heading):
    def people(*codes):
        def table(header, row):
            return f"{heading},{header}\n" + "".join(f"{c},{row(n)}\n" for n, c in enumerate(codes))

        drawn = drawings(table("image", lambda n: [A, B][n % 2]))
        listed = table("set,answer", lambda n: f"{n + 2} 12,{n + 13}")
        entries = g.number.read_responses(source(listed))._entries
        counts = {len({row[0] for row in rows}) for rows in (drawn, lists(listed))}
        return counts | {len(entries.labels["participant"].names)}

    assert people("1", "1.0", "2", "02", "3", "3") == {3}
    assert people("a@x.org", "A@x.org", "Zo\u00eb", "Zoe\u0308", "b", "b") == {3}
    found, notices = noticed(people, "p1", "p1", "P1", "P1")
    assert found == {2} and notices.count("almost alike") == 3


@pytest.mark.parametrize("name", ["fit-subject-column.csv", "fit-ids-1-and-1.0.csv"])
def test_three_people_are_fitted_and_their_file_may_be_written_again(capsys, tmp_path, name):
    words = ["fit", TABLES / name, "--model", "pixel", "--noise", 0, "--participants", "p.csv"]
    for folds in 0, 3, 3:
        result = run_json(capsys, *words, "--folds", folds)
    assert (result["by"], result["groups"]) == ("participant", 3)
    assert len(pd.read_csv("p.csv")) == 3
    (tmp_path / "p.csv").write_text(PLAIN[drawings])
    assert "may hold real responses" in run(capsys, *words)[2]


def test_a_count_weighs_as_repeated_rows_do():
    rows = [("a", A, 3), ("a", B, 1), ("b", C, 2), ("c", A, 4), ("c", C, 0)]
    counted = pd.DataFrame(rows, columns=["participant", "image", "count"])
    repeated = counted.loc[counted.index.repeat(counted["count"])].drop(columns="count")
    first, second = (g.fit(table, "patch", folds=3) for table in (counted, repeated))
    assert first.answers == second.answers == 10
    ends = [fit.to_frame()[["value", "low", "high"]] for fit in (first, second)]
    assert np.allclose(*ends, atol=1e-4)
    listed = g.number.read_responses(source("set,answer,count\n2 4,6 8,2\n2 4,10,1\n"))
    assert listed.lists == (({6, 8}, {6, 8}, {10}),)


@pytest.mark.parametrize(
    "cell",
    ["[[1,1,0],[0,null,0]]", "[[ 1.  1.  0.]\n [ 0. nan  0.]]", "['110/0?0']", '["110", "0?0"]'],
)
def test_a_list_in_a_cell_is_an_image(cell):
    text = pd.DataFrame({"examples": [[[[1, 0, 0], [0, 0, 1]], ["000", "111"]]]})
    found = prompts(text.assign(image=cell).to_csv(index=False))
    assert found == [(["#../..#", ".../###"], "##./.?.")]


def test_each_row_is_completed_with_its_own_examples(capsys):
    rows = [(f"{A} {A}", "#?./.../..."), ("#.#/.../... #.#/.../...", "#?./.../...")]
    table = pd.DataFrame(rows, columns=["examples", "image"])
    result = g.complete(table, model="figure", noise=0.1)
    alone = [g.complete(image, shown, model="figure", noise=0.1) for shown, image in rows]
    assert list(result.probabilities) == [one.probabilities[0] for one in alone]
    assert result.probabilities[0] != result.probabilities[1] and len(result.draw(2)) == 2
    table.to_csv("t.csv")
    printed = run_json(capsys, "complete", "t.csv", "--model", "pixel")
    assert (printed["examples"], printed["examples_each"][0]) == ([], [A, A])
    assert "its own examples" in run(capsys, "complete", "t.csv", "--examples", A)[2]


def test_one_table_gives_examples_and_queries_by_their_role(capsys):
    path = source(f"role,image\nexample,{A}\nquery,{B}\nquery,{C}\n")
    code, out, _ = run(capsys, "classify", "--examples", path, "--queries", path, "--json")
    assert (code, json.loads(out)["examples"], json.loads(out)["queries"]) == (0, [A], [B, C])


def test_a_later_sheet_with_the_same_table_is_pointed_out():
    book = openpyxl.Workbook()
    for sheet, image in (book.active, A), (book.create_sheet(), B):
        sheet.append(["image"])
        sheet.append([image])
    book.save("t.xlsx")
    with pytest.warns(Notice, match="a later sheet"):
        assert g.batch("t.xlsx", models="pixel").problems == 1


def test_an_empty_sheet_need_not_have_the_named_column():
    book = openpyxl.Workbook()
    for row in ["id", "shown"], [1, "2 4"]:
        book.active.append(row)
    book.create_sheet()
    book.save("t.xlsx")
    assert read_sets("t.xlsx", 100, {"set": "shown"}) == members((2, 4))


def test_fit_checks_choices_as_responses_does():
    text = f"participant,trial_id,choice\na,{BAR},1\na,{POST},2\n"
    with pytest.warns(Notice, match="no choice is 0"):
        observed(text, TRIALS)
    expected = [(BAR, 0), (POST, 1)]
    assert observed(text, TRIALS, counted_from=1).choices == expected
    with pytest.warns(Notice, match="2 answer.* saved twice"):
        assert observed(text + text, TRIALS, counted_from=1).choices == expected
    blocks = with_column(text + text.partition("\n")[2], "block", 1, 1, 2, 2)
    assert observed(blocks, TRIALS, counted_from=1, ignore="block").choices == expected * 2
    numbered = with_column(text + text.partition("\n")[2], "X", 1, 2, 3, 4)
    with pytest.warns(Notice, match="saved twice"):
        assert observed(numbered, TRIALS, counted_from=1).choices == expected

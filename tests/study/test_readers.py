"""Every form of file gives the answers that fixtures/responses/README.md describes."""

import csv
import json
import subprocess
import sys
import zipfile
from dataclasses import asdict

import numpy as np
import openpyxl
import pytest

from gridmcmc import InputError, Notice, TrialSet
from gridmcmc.number import read_responses, read_survey
from gridmcmc.study.design.choices import Choice, Choices
from gridmcmc.study.readers import entries, files, forms, jatos, participants
from gridmcmc.study.readers.choices import UNKNOWN_TRIAL, read_choices
from gridmcmc.study.readers.lists import NOT_A_LIST, read_lists
from support import FIXTURES, run, run_json, shared_data

pytestmark = pytest.mark.filterwarnings("error::gridmcmc.Notice")

SAMPLES = FIXTURES / "responses"
TRIALS_FILE = FIXTURES / "trials-v1.json"
TRIALS = TrialSet.load(TRIALS_FILE)
BAR, POST, SQUARE = "bar-1-2c02e3", "post-1-c405ac", "square-1-fbd3a9"
CHOICES = (
    *(Choice(0, "static", *pair) for pair in [(BAR, 0), (POST, 2), (SQUARE, 1)]),
    *(Choice(1, "rapid", *pair) for pair in [(BAR, 1), (POST, 1), (SQUARE, 2)]),
)
LISTS = "0,A,4 12 16,8 20 24,30\n0,A,6 9 19,29,30\n1,A,4 12 16,8 28,30\n1,A,6 9 19,3 16,30\n"
OWN = (SAMPLES / "grid-jatos-v1.txt").read_text().splitlines()
ROWS = [json.loads(line)["rows"] for line in OWN]
PSYCHOPY = {"trial_id": "item", "choice": "key_resp.keys", "condition": "Group"}
HEADER = "participant,condition,trial_id,choice\n"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="answers.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for member, text in content.items():
                    archive.writestr(member, text)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def jspsych_csv(rows, reverse=False):
    keys = sorted({key for row in rows for key in row}, reverse=reverse)
    lines = [keys, *([row.get(key, "") for key in keys] for row in rows)]
    return "".join(",".join(f'"{cell}"' for cell in line) + "\r\n" for line in lines)


@pytest.mark.parametrize(
    ("name", "options", "left_out"),
    [
        ("jatos-v1.txt", {}, {}),
        ("jatos-v1.txt", {"columns": PSYCHOPY, "counted_from": 1}, {}),
        ("jspsych.csv", {}, {}),
        (
            "jspsych.csv",
            {"columns": {"position": "response", "ignore": "choice"}, "counted_from": 0},
            {},
        ),
        ("plain.csv", {}, {}),
        ("psychopy.csv", {"columns": PSYCHOPY, "counted_from": 1}, {}),
        ("google-forms.csv", {"counted_from": 1}, {}),
        ("qualtrics.csv", {"counted_from": 1}, {forms.PREVIEW: 3, forms.UNFINISHED: 1}),
    ],
)
def test_each_service_gives_the_same_choices(name, options, left_out):
    choices = read_choices(SAMPLES / f"grid-{name}", TRIALS, **options)
    assert choices == Choices(CHOICES, False, left_out)


@pytest.mark.parametrize(
    "content",
    [
        pytest.param("".join(OWN), id="run together"),
        pytest.param(f"[{','.join(OWN)}]", id="a list of exports"),
        pytest.param("".join(json.dumps(rows, indent=1) for rows in ROWS), id="jsPsych JSON"),
        pytest.param("\n".join(json.dumps({"trials": r}) for r in ROWS), id="a DataCollection"),
        pytest.param("".join(map(json.dumps, ROWS[0] + ROWS[1])), id="row by row"),
        pytest.param(jspsych_csv(ROWS[0]) + jspsych_csv(ROWS[1], True), id="CSVs that differ"),
        pytest.param("\n".join(['{"age": 30}', *OWN]).encode("utf-16"), id="another component"),
        pytest.param(
            {
                "study_result_10/comp-result_10/data.txt": OWN[1],
                "study_result_9/comp-result_9/data.txt": OWN[0],
                "study_result_9/comp-result_9/files/drawing.png": b"\x89PNG\0",
                "__MACOSX/._data.txt": b"\0\5",
                "metadata.json": '{"data": []}',
            },
            id="jrzip",
        ),
    ],
)
def test_jatos_results(saved, content):
    assert read_choices(saved(content), TRIALS) == Choices(CHOICES)


@pytest.mark.parametrize("zipped", [True, False])
def test_runs_from_jatos_own_pages_are_left_out(saved, tmp_path, zipped):
    workers = {1: "Jatos", 10: "GeneralSingle", 11: "PersonalSingle"}
    runs = [{"id": n, "workerType": kind, "studyState": "FAIL"} for n, kind in workers.items()]
    members = {"metadata.json": json.dumps({"data": [{"studyId": 1, "studyResults": runs}]})}
    for number, result in zip(workers, [OWN[1], *OWN], strict=True):
        members[f"study_result_{number}/comp-result_{number}/data.txt"] = result
    for name, text in members.items():
        saved(text, f"folder/export/{name}")
    path = saved(members) if zipped else tmp_path / "folder"
    assert read_choices(path, TRIALS) == Choices(CHOICES, False, {jatos.TEST_RUN: 3})
    with pytest.raises(InputError, match=r"metadata\.json.*not as JATOS writes it"):
        read_choices(saved(members | {"metadata.json": '{"studyResults": 3}'}), TRIALS)


def test_answers_in_memory_read_as_a_file_does():
    rows = [{**row, "choice": np.int64(row["choice"])} for row in map(asdict, CHOICES)]
    assert read_choices(rows, TRIALS) == Choices(CHOICES)
    with pytest.raises(InputError, match="the rows: row 2, column 'choice'"):
        read_choices([rows[0], {**rows[1], "choice": 7}], TRIALS)
    with pytest.raises(InputError, match="one for each row"):
        read_choices({"trial_id": [BAR], "choice": [0]}, TRIALS)
    pandas = pytest.importorskip("pandas")
    assert read_choices(pandas.DataFrame(CHOICES), TRIALS) == Choices(CHOICES)


def test_results_without_a_participant_column_are_one_person_each(saved):
    kept = ("trial_type", "condition", "trial_id", "choice")
    results = [json.dumps([{k: r.get(k) for k in kept} for r in rows]) for rows in ROWS]
    choices = read_choices(saved("\n".join([*results, results[0]])), TRIALS)
    assert choices == Choices(CHOICES, False, {participants.SAVED_TWICE: 3})


@pytest.mark.parametrize("form", ["utf-16 tsv", "xlsx", "zip", "no ids", "no names", "codes"])
def test_other_qualtrics_exports(saved, tmp_path, form):
    text = (SAMPLES / "grid-qualtrics.csv").read_text()
    rows, lines = list(csv.reader(text.splitlines())), text.splitlines(keepends=True)
    codes = text.replace("Survey Preview", "1").replace(",IP Address,192", ",0,192")
    path = saved(
        {
            "utf-16 tsv": "\r\n".join(map("\t".join, rows)).encode("utf-16"),
            "zip": {"Survey.csv": text},
            "no ids": "".join(lines[:2] + lines[3:]),
            "no names": "".join(lines[1:]),
            "codes": codes.replace("True", "1").replace("False", "0").replace("preview", ""),
        }.get(form, "")
    )
    if form == "xlsx":
        book = openpyxl.Workbook()
        for row in rows[:2] + rows[3:]:
            book.active.append(row)
        book.save(path := tmp_path / "survey.xlsx")
    expected = Choices(CHOICES, False, {forms.PREVIEW: 3, forms.UNFINISHED: 1})
    assert read_choices(path, TRIALS, counted_from=1) == expected


def test_spam_is_left_out_and_unfinished_answers_can_be_kept(saved):
    text = (SAMPLES / "grid-qualtrics.csv").read_text().replace("IP Address,192.0.2.2", "Spam,")
    choices = read_choices(saved(text), TRIALS, counted_from=1, keep_unfinished=True)
    assert choices.answers == (*CHOICES[:3], Choice(1, "rapid", BAR, 0))
    assert choices.left_out == {forms.PREVIEW: 3, forms.SPAM: 3, entries.EMPTY_CELL: 2}


def test_a_form_can_be_told_its_questions_and_equal_rows_are_two_people(saved):
    path = saved("Q1,Q2\n1,3\n1,3\n")
    with pytest.warns(Notice, match="passed over the column 'Q1'"):
        choices = read_choices(path, TRIALS, columns={POST: "Q2"}, counted_from=1, condition="lab")
    assert choices.answers == (Choice(0, "lab", POST, 2), Choice(1, "lab", POST, 2))


@pytest.mark.parametrize("image", ["000/011/011", "000011011", "... .XX .XX"])
def test_a_choice_may_be_the_image(saved, image):
    path = saved(f"trial,picked\n{BAR},.../#../#..\n{POST},{image}\n")
    choices = read_choices(path, TRIALS, columns={"choice": "picked"})
    assert choices.answers == (Choice(0, "all", BAR, 2), Choice(0, "all", POST, 1))


def test_counting_is_never_guessed_silently(saved):
    path = saved(f"{HEADER}a,static,{BAR},1\n")
    with pytest.warns(Notice, match="no choice is 0"):
        assert read_choices(path, TRIALS).answers[0].choice == 1
    assert read_choices(path, TRIALS, counted_from=1).answers[0].choice == 0
    with pytest.raises(InputError, match=r"row 2.*count from 0 or from 1"):
        read_choices(SAMPLES / "grid-google-forms.csv", TRIALS)
    with pytest.warns(Notice, match="position=NAME"):
        options = {"columns": {"choice": "response", "ignore": "choice"}, "counted_from": 0}
        read_choices(SAMPLES / "grid-jspsych.csv", TRIALS, **options)


def test_a_folder_with_copies_counts_each_person_once(saved, tmp_path):
    saved(OWN[0], "a.json")
    saved(OWN[0], "a (1).json")
    saved(jspsych_csv(ROWS[1][:2]), "b/partial.csv")
    saved(OWN[1], "b/whole.json")
    saved(OWN[1].replace("made-up-b", "made-up-c"), "retake.json")
    saved(TRIALS_FILE.read_text(), "trials.json")
    saved('"name","paid"\n"x","yes"\n', "z.csv")
    with pytest.warns(Notice, match="1 file had no answers.*file 6"):
        choices = read_choices(tmp_path, TRIALS)
    left_out = {participants.SAVED_TWICE: 4, participants.TOOK_PART_AGAIN: 3}
    assert choices == Choices(CHOICES, False, left_out)


def test_progress_counts_the_members_of_an_archive(saved):
    calls = []
    path = saved({"1.txt": OWN[0], "2.txt": OWN[1]})
    read_choices(path, TRIALS, progress=lambda *call: calls.append(call[1:]))
    assert calls == [(0, 1), (0, 2), (1, 2)]


def test_progress_counts_all_named_files_and_the_answers_of_a_large_one(saved):
    calls = []
    large = saved(HEADER + "".join(f"p{n},s,{BAR},0\n" for n in range(2000)), "large.csv")
    read_choices([saved(OWN[0]), large], TRIALS, progress=lambda *call: calls.append(call))
    assert [call[1:] for call in calls[:2]] == [(0, 2), (1, 2)] and "2,000" in calls[2][0]


def test_an_unfilled_prolific_link_is_nobody(saved):
    text = "\n".join(OWN).replace("a" * 24, "b" * 24).replace("b" * 24, "{{%PROLIFIC_PID%}}")
    assert read_choices(saved(text), TRIALS).answers == CHOICES


def test_participant_numbers_start_afresh_in_each_file(saved):
    first = saved(f"{HEADER}1,static,{BAR},0\n", "first.csv")
    second = saved(f"{HEADER}1,static,{BAR},2\n", "second.csv")
    with pytest.warns(Notice, match="counted as new people"):
        choices = read_choices([first, second, second], TRIALS)
    assert choices.answers == (Choice(0, "static", BAR, 0), Choice(1, "static", BAR, 2))
    assert choices.left_out == {participants.SAVED_TWICE: 1}


def test_every_row_is_accounted_for(saved):
    rows = [f"a,Static,{BAR},0", f"a,static,{BAR},1", f"a,static,{POST},None", "a,static,demo,1"]
    choices = read_choices(saved(HEADER + "\n".join([*rows, f"a,rapid,{BAR},2"])), TRIALS)
    assert choices.answers == (Choice(0, "Static", BAR, 0), Choice(0, "rapid", BAR, 2))
    reasons = (participants.ANSWERED_AGAIN, entries.NO_ANSWER, UNKNOWN_TRIAL)
    assert choices.left_out == dict.fromkeys(reasons, 1)
    practice = saved(OWN[0].replace('"grid"', '"practice"', 1))
    assert read_choices(practice, TRIALS).left_out == {entries.UNMARKED: 1}
    both = [SAMPLES / "grid-jatos-v1.txt", SAMPLES / "number-jatos-v1.txt"]
    assert read_choices(both, TRIALS).left_out == {entries.OTHER_TASK["number"]: 4}
    assert read_lists(both).account.left_out == {entries.OTHER_TASK["grid"]: 6}


def test_simulated_choices_come_back_marked_and_do_not_mix(tmp_path):
    choices = Choices((*CHOICES, Choice(2, "=1+1", BAR, 1)), simulated=True)
    choices.save(tmp_path / "table.csv")
    assert "'=1+1" in (tmp_path / "table.csv").read_text()
    assert read_choices(tmp_path / "table.csv", TRIALS) == choices
    with pytest.raises(InputError, match="simulated and real"):
        read_choices([tmp_path, SAMPLES / "grid-plain.csv"], TRIALS)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (f"{HEADER}a,s,{BAR},3", {}, "row 2, column 'choice'.*0 to 2.*--counted-from 1"),
        (f"{HEADER}a,s,{BAR},0", {"counted_from": 1}, "1 to 3"),
        (f"{HEADER}a,s,{BAR},0", {"counted_from": 2}, "from 0 to 1"),
        (f"{HEADER}a,s,{BAR},1.5", {}, "not the number or the image"),
        (f"{HEADER}a,s,{BAR},1.01E+24", {}, "spreadsheet may have made an image a number"),
        (f"{HEADER}a,s,{BAR},111/111/111", {}, "not a query"),
        (f"{HEADER}a,s,bar-1-ffffff,0", {}, "another seed"),
        (f"{HEADER}a,s,demo,0", {}, "not among the trials"),
        (f"{HEADER}a,,{BAR},0", {}, "condition is missing"),
        (f"{HEADER}a,s,{BAR},0\nb,s,{BAR},0\n,s,{POST},0", {}, "row 4.*participant is missing"),
        (f"{HEADER}1.23E+15,s,{BAR},0", {}, "rounded"),
        (f"trial,choice\n{BAR},0\n{BAR},1", {}, "nothing tells participants apart"),
        (f"{HEADER}a,s,{BAR},0", {"columns": {"participant": "who"}}, "no column 'who'"),
        (f"{HEADER}a,s,{BAR},0", {"columns": {"choise": "x"}}, "Did you mean choice"),
        (f"{HEADER}a,s,{BAR},0", {"columns": {"condition": "Email"}}, "identifies people"),
        (f"{HEADER}a,s,{BAR},0", {"columns": {"position": "choice"}}, "order to list each"),
        (HEADER, {}, "no answers were found"),
        ("", {}, "the file is empty"),
        (f"{HEADER}a,s,{BAR},0\nchoice,trial_id\n1,{BAR}", {}, "row 3 is the header of another"),
        (f"{OWN[0]}\n{OWN[1][:99]}", {}, "line 2.*not valid JSON"),
        (OWN[0].replace('"version": 1', '"version": 2'), {}, "Upgrade"),
        ('{"format": "gridmcmc-responses", "version": 1}', {}, "damaged"),
        ("[{}, 3]", {}, "row 2 is not a JSON object"),
        (b"PK\x03\x04 cut short", {}, "damaged"),
        ({"inner.zip": ""}, {}, "another archive"),
        ({"picture.png": ""}, {}, "no table or JSON"),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else "",
)
def test_bad_input_is_refused(saved, content, options, message):
    with pytest.raises(InputError, match=message):
        read_choices(saved(content), TRIALS, **options)


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_MEMBERS", 1), ("MAX_UNPACKED_BYTES", 1000), ("MAX_FILE_BYTES", 99)]
)
def test_a_large_archive_is_refused_before_it_is_unpacked(saved, monkeypatch, limit, value):
    path = saved({"1.txt": OWN[0], "2.txt": OWN[1]})
    monkeypatch.setattr(files, limit, value)
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(InputError, match="more than the limit"):
        read_choices(path, TRIALS)


@pytest.mark.parametrize("name", ["jatos-v1.txt", "plain.csv", "google-forms.csv", "qualtrics.csv"])
def test_each_service_gives_the_same_table_of_lists(capsys, tmp_path, name):
    out = tmp_path / "table.csv"
    account = run_json(capsys, "responses", SAMPLES / f"number-{name}", "--out", out)
    assert (account["task"], account["participants"], account["answers"]) == ("number", 2, 4)
    assert out.read_text() == "participant,room,set,answer,n\n" + LISTS
    assert read_responses(out).lists == (({8, 20, 24}, {8, 28}), ({29}, {3, 16}))


def test_lists_as_people_type_them(saved):
    answers = ['"{""Q0"":""8 and 20.""}"', '"[8, 20]"', "no idea", "8 40", "2024-08-20", "-99"]
    rows = [f"p{number},4 12 16,{answer}" for number, answer in enumerate(answers)]
    path = saved("\n".join(["who,examples,typed", *rows]))
    columns = {"participant": "who", "answer": "typed"}
    lists = read_lists(path, columns=columns)
    assert [a.numbers for a in lists.survey.answers] == [{8, 20}] * 2
    left_out = lists.account.left_out
    assert (left_out[NOT_A_LIST], sum(left_out.values())) == (2, 4)
    assert read_lists(path, columns=columns, n=100).survey.answers[2].numbers == {8, 40}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("set,answer\n16 64,2", "from 1 to 30"),
        ("set,answer,n\n16,2,30\n4,2,100", "row 3.*one study at a time"),
        ("set,target,response\n16,2,1", "judgments"),
        (OWN[0], "needs --trials"),
    ],
    ids=["examples", "n", "judgments", "grid"],
)
def test_bad_lists_are_refused(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_lists(saved(content))


def test_maos_survey_reads_as_the_survey_reader_has_it():
    path = shared_data("mao-survey.csv")
    assert read_lists(path).survey == read_survey(path, unite=False)


def test_the_command_writes_and_reports_no_identifier(capsys, saved, tmp_path):
    names = ["jatos-v1.txt", "jatos-v1.txt", "google-forms.csv", "qualtrics.csv"]
    stray = saved(f"{HEADER}made-up-z,static,made-up-z,1\n", "made-up-z.csv")
    words = ["responses", *(SAMPLES / f"grid-{name}" for name in names), stray]
    words += ["--trials", TRIALS_FILE, "--counted-from", 1, "--out", tmp_path / "table.csv"]
    code, out, err = run(capsys, *words)
    assert code == 0, err
    assert "Read 18 answers to the grid task by 6 participants, from 5 files." in out
    assert f"1  {forms.UNFINISHED} (first at file 4, row 7)" in out
    account = run_json(capsys, *words)
    assert sum(account["left_out"].values()) == 11 and account["seconds"] >= 0
    shown = out + err + json.dumps(account) + (tmp_path / "table.csv").read_text()
    assert [x for x in ("made-up", "madeup", "192.0", "@", "aaaa") if x in shown] == []


def test_the_command_never_writes_among_its_inputs(capsys, saved, tmp_path):
    path = saved(OWN[0])
    for source, out in (path, path), (tmp_path, tmp_path / "table.csv"):
        code, _, err = run(capsys, "responses", source, "--trials", TRIALS_FILE, "--out", out)
        assert code == 2 and "among the files to read" in err
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == OWN[0]


def test_the_readers_load_no_heavy_library():
    heavy = "{'numba', 'torch', 'scipy', 'matplotlib', 'pandas'}"
    check = f"import sys, gridmcmc.cli.responses; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)

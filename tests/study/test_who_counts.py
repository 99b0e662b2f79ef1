"""Only real people count, each once and apart from the others."""

import io
import json
import shlex
import zipfile

import pytest

from gridmcmc import InputError, Notice, TrialSet, read_choices, tabulate_responses
from gridmcmc.study.readers import forms, jatos, participants
from support import FIXTURES, run, run_json

TABLES = FIXTURES / "inputs" / "tables"
TRIALS_FILE = FIXTURES / "trials-v1.json"
OWN = (FIXTURES / "responses" / "grid-jatos-v1.txt").read_text().splitlines()


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "file"

    return save


@pytest.mark.parametrize(
    "codes", [("W1", "W2", "W3"), ("1", "2", "3"), ("Ann Lee", "Ann Lee", "Bo"), ("7", "9", "9")]
)
@pytest.mark.parametrize(
    "heading", ["who", "Versuchsperson", "candidate", "Username", "user_index"]
)
def test_people_under_an_unknown_heading_are_never_merged(saved, heading, codes):
    text = (TABLES / "responses-workerid.csv").read_text()
    assert tabulate_responses(saved(text)).participants == 3
    for old, new in zip(("workerid", "W1", "W2", "W3"), (heading, *codes), strict=True):
        text = text.replace(old, new)
    with pytest.raises(InputError, match=f"--column participant={heading.lower()}"):
        tabulate_responses(path := saved(text))
    for role, people in ("participant", len(set(codes))), ("ignore", 1):
        assert tabulate_responses(path, columns={role: heading}).participants == people


@pytest.mark.parametrize(
    "text",
    [
        "who,set,answer\na,2 4,8\nb,2 4,8\na,3 6,9\nb,3 6,9\n",
        "Email,set,answer\na@x.org,2 4,8\nb@x.org,2 4,8\n",
        "id,set,answer\n1,2 4,8\n2,2 4,8\n",
        ",set,answer\nann,2 4,8\nbob,3 6,9\n",
        "trial_type,trial_index,who,set,answer\nt,1,a,2 4,8\nt,1,b,3 6,9\nt,2,b,5 10,15\n",
    ],
)
def test_other_signs_of_several_people(saved, text):
    with pytest.raises(InputError, match="participant=") as refusal:
        tabulate_responses(path := saved(text))
    name = shlex.split(str(refusal.value).rpartition("--column")[2].rstrip("."))[0].partition("=")[
        2
    ]
    assert tabulate_responses(path, columns={"participant": name}).participants == 2
    assert tabulate_responses(path, columns={"ignore": name}).participants == 1


def test_a_prolific_id_comes_before_a_code_of_a_rarer_name(saved):
    path = saved("PROLIFIC_PID,subject_nr,set,answer\na,0,2 4,6\nb,0,2 4,8\n")
    with pytest.warns(Notice, match="subject_nr"):
        assert tabulate_responses(path).participants == 2


@pytest.mark.parametrize("header", ["trial_type,hand", "task,block", "task,condition"])
def test_one_persons_run_may_have_further_columns(saved, header):
    with pytest.warns(Notice, match="passed over the column"):
        path = saved(f"{header},set,answer\nt,left,2 4,8\nt,right,3 6,9\n")
        assert tabulate_responses(path).answers_each == (2,)


def test_drawings_keep_their_item_beside_numbered_examples(saved):
    path = saved("subject,item,example1,example2,image\na,bar,11/00,00/11,10/10\n")
    [row] = tabulate_responses(path, task="draw").to_frame().to_dict("records")
    assert (row["item"], row["examples"]) == ("bar", "##/.. ../##")


def test_similar_codes_are_pointed_out_but_not_shown(saved):
    with pytest.warns(Notice, match="file 1, row 2 and file 1, row 3") as notices:
        tabulate_responses(saved("subject,set,answer\nzq1,2 4,8\nZQ1,3 6,9\n"))
    assert "zq1" not in str(notices[0].message).lower()


def test_an_answer_after_an_action_is_pointed_out(capsys):
    words = ["--column", "participant=Participant Private ID"]
    code, _, err = run(capsys, "responses", TABLES / "responses-gorilla-actions.csv", *words)
    assert code == 0 and "two answers to a question differ" in err and "7000001" not in err


@pytest.mark.parametrize("status", ["256", "256.0", "64", "Synthetic", "Imported Synthetic", "Muu"])
def test_only_a_real_status_counts(saved, status):
    real = ["0", "4", "16", "IP Address", "Imported", "Offline"]
    rows = [f"2026-01-01,{kind},True,R_{n},8" for n, kind in enumerate([*real, status])]
    path = saved("\n".join(["StartDate,Status,Finished,ResponseId,Accepts: 2 4", *rows]))
    account = tabulate_responses(path)
    assert (account.participants, account.left_out) == (6, {forms.UNKNOWN_STATUS: 1})


@pytest.mark.parametrize("start", [b"", b" ", b"   "])
@pytest.mark.parametrize("slashes", [("", ""), ("", "/"), ("/", "/")])
def test_jatos_archives_that_stalled_or_have_slashes(saved, start, slashes):
    runs = [{"id": 1, "workerType": "Jatos"}, {"id": 2, "workerType": "GeneralSingle"}]
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        metadata = json.dumps({"data": [{"studyResults": runs}]})
        archive.writestr(f"{slashes[0]}metadata.json", metadata)
        for n, result in enumerate(OWN, 1):
            archive.writestr(f"{slashes[1]}study_result_{n}/comp-result_{n}/data.txt", result)
    choices = read_choices(saved(start + file.getvalue()), TRIALS_FILE)
    assert ({a.condition for a in choices.answers}, choices.left_out) == (
        {"rapid"},
        {jatos.TEST_RUN: 3},
    )


def test_a_shared_jatos_worker_id_is_no_participant(saved):
    ids = {"trial_type": "text", "workerId": 1234567, "answer": "8"}
    results = [[ids | {"studyResultId": n, "set": f"{n} 4"}] for n in (1, 2)]
    assert tabulate_responses(saved("\n".join(map(json.dumps, results)))).participants == 2


def test_resumed_trials_are_reported_marked_and_can_be_left_out(capsys, saved, tmp_path):
    result = json.loads(OWN[1])
    result["rows"][2]["resumed"] = True
    trial = result["rows"][2]["trial_id"]
    path, out = saved(f"{OWN[0]}\n{json.dumps(result)}"), tmp_path / "out.csv"
    account = tabulate_responses(path, out, trials=TRIALS_FILE)
    marked = account.to_frame().query("resumed")
    assert marked[["participant", "trial_id"]].values.tolist() == [[1, trial]]
    assert account.resumed == tuple(marked.index) and "--leave-out-resumed" in str(account)
    for source in path, out:
        with pytest.warns(Notice, match="Kept 1 answer from a trial that was resumed"):
            read_choices(source, TrialSet.load(TRIALS_FILE))
        words = ["responses", source, "--trials", TRIALS_FILE, "--leave-out-resumed"]
        left = run_json(capsys, *words)
        assert (left["answers"], left["left_out"]) == (5, {participants.AFTER_A_RELOAD: 1})

import hashlib
import socket
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from gridmcmc.files.datasets import DATASETS
from support import run, run_json, shared_data

CONTENT = b"made up for this test\n"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A file on a loopback server, in place of the real dataset."""
    (tmp_path / "data.csv").write_bytes(CONTENT)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    local = replace(
        DATASETS["mao-survey"],
        url=f"http://127.0.0.1:{server.server_port}/data.csv",
        sha256=hashlib.sha256(CONTENT).hexdigest(),
    )
    monkeypatch.setitem(DATASETS, "mao-survey", local)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("GRIDMCMC_DATA", str(tmp_path / "cache"))
    yield tmp_path / "data.csv"
    server.shutdown()
    server.server_close()


def test_a_dataset_is_downloaded_once(capsys, served):
    path = run_json(capsys, "data", "fetch", "mao-survey")["path"]
    served.unlink()
    assert run_json(capsys, "data", "fetch", "mao-survey")["path"] == path
    assert (served.parent / "cache" / "mao-survey.csv").read_bytes() == CONTENT


def test_a_wrong_checksum_is_not_kept(capsys, served):
    served.write_bytes(b"changed")
    code, _, err = run(capsys, "data", "fetch", "mao-survey")
    assert code == 2
    assert "wrong checksum" in err
    assert list((served.parent / "cache").iterdir()) == []


def test_another_file_of_that_name_is_not_replaced(capsys, served, tmp_path):
    (tmp_path / "mao-survey.csv").write_text("my own")
    code, _, err = run(capsys, "data", "fetch", "mao-survey", "--out", tmp_path)
    assert (code, (tmp_path / "mao-survey.csv").read_text()) == (2, "my own")
    assert "Move it away" in err


def test_offline_it_says_where_to_get_the_file(capsys, served, monkeypatch):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unlistening.getsockname()[1]}/data.csv"
        monkeypatch.setitem(DATASETS, "mao-survey", replace(DATASETS["mao-survey"], url=url))
        code, _, err = run(capsys, "data", "fetch", "mao-survey")
    assert code == 2
    assert url in err
    assert "--survey FILE" in err


def test_the_surveys_checksum_is_that_of_the_real_file():
    content = shared_data("mao-survey.csv").read_bytes()
    assert hashlib.sha256(content).hexdigest() == DATASETS["mao-survey"].sha256

"""Runs the examples of each page in order, in a folder of their own.

Blocks marked `sh` or `python` are run, less any `pip install`. A `toml` or `csv` block whose first
line is `# name` is saved under that name, and so is a block with `title="name"`.
Commands too slow for a test are marked `console`.
"""

import re
import shlex

import pytest

import gridmcmc
from support import TESTS, run

PAGES = [*sorted(TESTS.parent.glob("*.md")), *sorted((TESTS.parent / "docs").glob("*.md"))]


def blocks(page):
    pattern = r'^```(sh|python|toml|csv|text title="\S+")\n(.*?)^```'
    return re.findall(pattern, page.read_text(), re.S | re.M)


def commands(block):
    for command in re.split(r"\n|&&", block.replace("\\\n", " ")):
        words = shlex.split(command, comments=True)
        if words[:2] == ["python", "-m"]:
            yield [*words[2].split(".")[1:], *words[3:]]
        elif words[:1] == ["gridmcmc"]:
            yield words[1:]
        else:
            assert words[:1] in ([], ["pip"], ["pytest"]), f"cannot run: {command}"


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::gridmcmc.Notice")
@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda p: p.name)
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in blocks(page):
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
        elif language == "sh":
            for words in commands(block):
                code, _, err = run(capsys, *words)
                assert code == 0, f"{words}: {err}"
        elif titled := re.search(r'"(.+)"', language):
            (tmp_path / titled[1]).write_text(block)
        elif named := re.match(r"# (\S+)\n", block):
            (tmp_path / named[1]).write_text(block[named.end() :])


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_index_lists_every_page():
    docs = TESTS.parent / "docs"
    linked = set(re.findall(r"\]\(([^)#]+\.md)", (docs / "index.md").read_text()))
    assert linked | {"index.md"} == {p.relative_to(docs).as_posix() for p in docs.rglob("*.md")}


def test_the_version_is_the_same_everywhere():
    starts = {"pyproject.toml": 'version = "', "CITATION.cff": "version: ", "CHANGELOG.md": "## "}
    for name, start in starts.items():
        first = re.search(rf"^{start}([\d.]+)", (TESTS.parent / name).read_text(), re.M)
        assert first[1] == gridmcmc.__version__, name

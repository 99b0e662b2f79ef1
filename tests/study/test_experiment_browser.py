"""Both tasks in headless Chromium, from the first click to the loaded responses.

Nothing leaves this computer: JATOS and Prolific are a mock on loopback, and the browser's request
for the pinned address is answered from npm's copy. Screenshots go to pytest's temporary folder.
"""

import importlib.util
import json
import os
import shutil
import threading
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from scipy import stats

from gridmcmc import build_trials
from gridmcmc.number.fitting.survey import PROMPTS
from gridmcmc.study.experiment import jspsych
from gridmcmc.study.experiment.grid import write_grid_experiment
from gridmcmc.study.experiment.number import write_number_experiment
from gridmcmc.study.readers.choices import read_choices
from gridmcmc.study.readers.lists import read_lists

pytestmark = [pytest.mark.browser, pytest.mark.slow]

TRIALS = build_trials(infer_concepts=False)
BY_ID = {trial.id: trial for trial in TRIALS}
PROLIFIC = {"PROLIFIC_PID": "pid1", "STUDY_ID": "study2", "SESSION_ID": "session3"}
PROLIFIC_QUERY = "&".join(f"{name}={value}" for name, value in PROLIFIC.items())
MARKUP = "</title></script><b id='bold'>\"A\" & $study</b>"

# As in JATOS, the link's parameters are not in the page's address, and promises are thenables.
JATOS = """
const jatos = window.jatos = {
  onLoad: (ready) => setTimeout(() => { jatos.urlQueryParameters = %s; ready(); }, 20),
  submitResultData: (body) => ({
    then: (ok, bad) => fetch("resultData", {method: "PUT", body}).then((r) => (r.ok ? ok : bad)()),
  }),
  endStudy: () => { location.href = "end"; },
  endStudyAndRedirect: (url) => fetch("end").then(() => { location.href = url; }),
};"""
SEED_RANDOM = (
    "{ let s = 20240229; Math.random = () => (s = (s * 48271) % 2147483647) / 2147483647; }"
)
NO_GAPS = "{ const later = setTimeout; window.setTimeout = (action) => later(action); }"
END_OF_DOUBLE_CLICK = (
    "document.querySelector('button').dispatchEvent(new MouseEvent('click', { detail: 2 }))"
)
# The grey level in the middle of each cell, as it is on a canvas.
READ_CELLS = """(canvas) => [0, 1, 2, 3, 4].map((r) => [0, 1, 2, 3, 4].map((c) => canvas
  .getContext("2d").getImageData(canvas.width * (c + .5) / 5, canvas.height * (r + .5) / 5, 1, 1)
  .data[0]))"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    needs = {
        "chromium": chromium,
        "npm": shutil.which("npm"),
        "playwright": importlib.util.find_spec("playwright"),
    }
    if missing := [name for name, found in needs.items() if not found]:
        required = os.environ.get("GRIDMCMC_REQUIRE_BROWSER") == "1"
        (pytest.fail if required else pytest.skip)(f"needs {' and '.join(missing)}")
    from playwright.sync_api import sync_playwright

    flags = ["--disable-gpu", "--disable-quic", "--no-proxy-server"]
    flags.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture(scope="module")
def npm_copy(browser):
    return jspsych.fetch()


def serve_pinned(page, files):
    def answer(route):
        name = route.request.url.removeprefix(jspsych.ADDRESS)
        kind = "text/css" if name.endswith(".css") else "text/javascript"
        headers = {"Access-Control-Allow-Origin": "*"}
        route.fulfill(body=files[name], content_type=kind, headers=headers)

    page.route(f"{jspsych.ADDRESS}**", answer)


@pytest.fixture
def page(browser, npm_copy):
    with browser.new_context(viewport={"width": 1280, "height": 680}) as context:
        page = context.new_page()
        page.set_default_timeout(15_000)
        page.add_init_script(SEED_RANDOM)
        serve_pinned(page, npm_copy)
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
    assert errors == []


class MockJatos(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/jatos.js":
            self.reply(200, JATOS % json.dumps({**PROLIFIC, "condition": "rapid"}))
        elif self.path.startswith(("/end", "/complete")):
            self.server.events.append(self.path.split("?")[0])
            self.reply(200, "finished")
        else:
            super().do_GET()

    def do_PUT(self):
        self.server.result = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.events.append("refused" if self.server.is_down else "saved")
        self.reply(500 if self.server.is_down else 200, "")

    def reply(self, status, text):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(text.encode())


@pytest.fixture
def jatos(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(MockJatos, directory=tmp_path)) as server:
        server.events, server.is_down = [], False
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


def wait_for(page, text):
    page.wait_for_function("(text) => document.body.innerText.includes(text)", arg=text)


def press(page, label):
    wait_for(page, label)
    page.click(f"button:has-text('{label}')", force=True)


def download(page, path, label="Download my answers"):
    with page.expect_download() as started:
        press(page, label)
    started.value.save_as(path)
    return json.loads(path.read_text())["rows"]


def on_screen(page, selector):
    return page.eval_on_selector_all(f"{selector} canvas", f"(all) => all.map({READ_CELLS})")


def greys(images):
    return [(255 * (1 - np.asarray(image))).tolist() for image in images]


def choose(page, position):
    """Click a query, and return all of them as the participant saw them."""
    wait_for(page, "Which picture")
    seen = on_screen(page, ".queries")
    page.click(f".queries button >> nth={position}", force=True)
    return seen


def type_answer(page, text):
    page.fill("#answer", text)
    page.keyboard.press("Enter")


def test_static_trials_survive_a_reload_and_load_as_clicked(page, tmp_path):
    written = write_grid_experiment(tmp_path, TRIALS)
    page.add_init_script(NO_GAPS)
    page.goto(f"{written.page.as_uri()}?condition=static&{PROLIFIC_QUERY}")
    press(page, "Start")
    examples, seen = [], []
    for number in range(20):
        wait_for(page, f"Pattern {number + 1} of 20")
        if number == 7:
            page.screenshot(path=tmp_path / "static.png")
            page.reload()
            press(page, "Continue")
            press(page, "Start")
            wait_for(page, "Pattern 8 of 20")
            page.evaluate(END_OF_DOUBLE_CLICK)
        examples.append(on_screen(page, ".examples"))
        seen.append(choose(page, number % 9))
    rows = download(page, tmp_path / "saved.json")
    assert page.evaluate("localStorage.length") == 1
    press(page, "I have the file")
    assert page.evaluate("localStorage.length") == 0

    loaded = read_choices(tmp_path / "saved.json", TRIALS).answers
    assert {(answer.participant, answer.condition) for answer in loaded} == {(0, "static")}
    assert len({BY_ID[answer.trial_id].concept for answer in loaded}) == len(loaded) == 20
    for number, (row, answer) in enumerate(zip(rows, loaded, strict=True)):
        trial = BY_ID[answer.trial_id]
        queries = greys(trial.queries)
        assert examples[number] == greys(trial.examples)
        assert seen[number][number % 9] == queries[answer.choice]
        assert seen[number] == [queries[int(index)] for index in row["order"].split()]
        assert row.items() >= {**PROLIFIC, "resumed": number == 7}.items() and row["rt"] > 0


def test_rapid_trials_reach_jatos_and_only_then_prolific(page, tmp_path, jatos):
    redirect = f"{jatos.url}complete?cc=A1&note=</script>"
    write_grid_experiment(tmp_path, TRIALS, per_participant=2, save="jatos", redirect=redirect)
    jatos.is_down = True
    page.goto(jatos.url)
    page.evaluate(f"""() => {{
      const request = requestAnimationFrame;
      window.frames_ = [];
      window.requestAnimationFrame = (draw) => request((now) => {{
        draw(now);
        const stage = document.querySelector(".flash canvas");
        const cells = stage && JSON.stringify(({READ_CELLS})(stage));
        if (cells && cells !== frames_.at(-1)?.[1]) frames_.push([now, cells]);
      }});
    }}""")
    press(page, "Start")
    clicked, frames = [], []
    for _ in range(2):
        press(page, "Show the examples")
        wait_for(page, "Which picture")
        assert on_screen(page, ".examples") == []
        frames.append(page.evaluate("frames_.splice(0)")[1:])  # the first is the cross
        clicked.append(choose(page, 4)[4])

    wait_for(page, "not saved yet")
    page.screenshot(path=tmp_path / "failed.png")
    rescued = download(page, tmp_path / "rescued.json")
    page.reload()
    press(page, "Continue")
    wait_for(page, "not saved yet")
    assert jatos.events == ["refused", "refused"]
    jatos.is_down = False
    press(page, "Try again")
    page.wait_for_url(f"{jatos.url}complete?cc=A1&note=%3C/script%3E")
    assert jatos.events[2:] == ["saved", "/end", "/complete"]
    assert page.evaluate("localStorage.length") == 0
    assert "\n" not in jatos.result and json.loads(jatos.result)["rows"] == rescued

    (tmp_path / "jatos_results.txt").write_text(jatos.result)
    loaded = read_choices(tmp_path / "jatos_results.txt", TRIALS).answers
    for row, answer, image, shown in zip(rescued, loaded, clicked, frames, strict=True):
        trial = BY_ID[answer.trial_id]
        assert (answer.condition, greys(trial.queries)[answer.choice]) == ("rapid", image)
        *flashed, mask = [json.loads(cells) for _, cells in shown]
        assert flashed == greys(trial.examples)
        assert 0 < np.min(mask) < np.max(mask) < 255 and len(np.unique(mask)) > 10
        onsets = [float(onset) for onset in row["onsets_ms"].split()]
        assert onsets == pytest.approx([now - shown[0][0] for now, _ in shown], abs=0.06)
        assert row.items() >= PROLIFIC.items() and row["refresh_hz"] > 0


def test_flashes_on_simulated_screens(page, tmp_path):
    page.goto(write_grid_experiment(tmp_path, TRIALS).page.as_uri())

    def flash(hz, missed=(), tick=0.001):
        """`missed` counts frames from the first onset. `tick` is the clock's resolution."""
        script = """([hz, missed, tick]) => {
          let frame = 0, first;
          window.requestAnimationFrame = (draw) => queueMicrotask(() => {
            do frame++; while (frame === 5 || missed.includes(frame - first));
            draw(Math.floor(frame * 1000 / hz / tick) * tick);
          });
          return flash(Array(4).fill(() => { first ??= frame; }), study.intervalMs);
        }"""
        row = page.evaluate(script, [hz, list(missed), tick])
        onsets = np.array(row["onsets_ms"].split(), dtype=float)
        # The drop cuts the 500 ms of fixation in two, and each part is timed to one tick.
        assert row["refresh_hz"] == pytest.approx(hz, abs=0.05 + hz * 2 * tick / 500)
        return np.diff(onsets * hz / 1000).round().tolist(), row["dropped_frames"]

    for hz, frames in {30: 2, 60: 4, 75: 5, 120: 9, 144: 10, 240: 17}.items():
        assert flash(hz) == flash(hz, tick=1) == ([frames] * 3, 0)
    assert flash(60, missed=[2]) == ([4, 4, 4], 1)
    assert flash(60, missed=[4]) == ([5, 4, 4], 1)
    assert flash(60, missed=range(3, 13)) == ([13, 4, 4], 10)


def test_assignment_is_uniform(page, tmp_path):
    page.goto(write_grid_experiment(tmp_path, TRIALS).page.as_uri())
    script = """() => {
      const { shuffle } = initJsPsych().randomization;
      return JSON.stringify(Array.from({ length: 400 }, () => planGrid(shuffle, {})));
    }"""
    plans = json.loads(page.evaluate(script))
    steps = [step for plan in plans for step in plan]
    for cells, values in [
        (2, [plan[0]["condition"] for plan in plans]),
        (60, [step["id"] for step in steps]),
        (20, [BY_ID[plan[0]["id"]].concept for plan in plans]),
        (9, [step["order"].index(0) for step in steps]),
    ]:
        counts = list(Counter(values).values())
        assert len(counts) == cells and stats.chisquare(counts).pvalue > 0.001


def test_number_answers_are_checked_and_load_as_typed(page, tmp_path, npm_copy, monkeypatch):
    monkeypatch.setattr(jspsych, "fetch", lambda: npm_copy)
    serve_pinned(page, dict.fromkeys(npm_copy, b""))  # so the folder's copy has to do
    page.add_init_script(NO_GAPS)
    page.goto(write_number_experiment(tmp_path, jspsych="npm").page.as_uri())
    wait_for(page, "locksmith")
    page.screenshot(path=tmp_path / "story.png")
    press(page, "Start")
    typed = {}
    for number in range(27):
        if number in (9, 18):
            press(page, "Go in")
        wait_for(page, f"Box {number + 1} of 27")
        examples = tuple(map(int, page.inner_text(".numbers").split(",")))
        if number == 0:
            for bad in ["", str(examples[0]), "0", "2 31", "-3", "1.5", "1-5", "<b>two</b>"]:
                type_answer(page, bad)
                expected = "at least one" if bad in ("", str(examples[0])) else bad.split()[-1]
                assert expected in page.inner_text(".problem")
            page.screenshot(path=tmp_path / "number.png")
        others = sorted(set(range(1, 31)) - set(examples))
        typed[examples] = first, second = others[number % 20], others[-1]
        type_answer(page, f" {first},{second}； {first}, ")
    rows = download(page, tmp_path / "saved.json")

    answers = read_lists(tmp_path / "saved.json").survey.answers
    assert {answer.prompt for answer in answers} == set(PROMPTS) and len(answers) == 27
    for answer in answers:
        examples = answer.prompt.examples
        assert answer.numbers - set(examples) == set(typed[examples])
    rooms = [row["room"] for row in rows]
    assert rooms == [room for room in rooms[::9] for _ in range(9)]
    for room in "ABC":
        shown = [examples for examples, r in zip(typed, rooms, strict=True) if r == room]
        listed = [prompt.examples for prompt in PROMPTS if prompt.room == room]
        assert sorted(shown) == sorted(listed) and shown != listed


def test_users_text_stays_text_and_storage_may_be_blocked(page, tmp_path, jatos):
    (tmp_path / "consent.txt").write_text(f"{MARKUP}\n\nSecond paragraph")
    (tmp_path / "p.tsv").write_text(f"room\tset\n{MARKUP}\t2 4\n")
    options = {"title": MARKUP, "consent": tmp_path / "consent.txt", "save": "jatos"}
    write_number_experiment(tmp_path, tmp_path / "p.tsv", **options)
    page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw 0; } })")
    page.goto(jatos.url)
    wait_for(page, "Before you begin")
    assert page.locator(".prose p").all_inner_texts() == [MARKUP, "Second paragraph"]
    press(page, "I agree")
    wait_for(page, "locksmith")
    assert page.title() == page.inner_text("h1") == MARKUP and not page.locator("#bold").count()
    press(page, "Start")
    wait_for(page, "Box 1 of 1")
    type_answer(page, "6")
    page.wait_for_url(f"{jatos.url}end")
    assert [row["room"] for row in json.loads(jatos.result)["rows"]] == [MARKUP]


def test_the_next_person_at_a_computer_does_not_inherit_answers(page, tmp_path):
    page.goto(write_number_experiment(tmp_path, rooms=1).page.as_uri())
    press(page, "Start")
    type_answer(page, "1 2 29 30")
    wait_for(page, "Box 2 of 9")
    page.reload()
    wait_for(page, "1 of 9 answers")
    page.screenshot(path=tmp_path / "resume.png")
    rows = download(page, tmp_path / "left.json", "not mine")
    assert [row["answer"] for row in rows] == ["1 2 29 30"]
    press(page, "Start")
    wait_for(page, "Box 1 of 9")


def test_a_study_that_cannot_work_says_so_before_any_trial(page, tmp_path, npm_copy):
    page.goto(write_number_experiment(tmp_path / "a", save="jatos").page.as_uri())
    assert "JATOS study link" in page.get_by_role("alert").inner_text()
    address = write_grid_experiment(tmp_path / "b", TRIALS).page.as_uri()
    page.goto(f"{address}?condition=quick")
    assert "static or rapid" in page.get_by_role("alert").inner_text()
    serve_pinned(page, {name: content + b" " for name, content in npm_copy.items()})
    page.goto(address)
    assert "integrity" in page.get_by_role("alert").inner_text()

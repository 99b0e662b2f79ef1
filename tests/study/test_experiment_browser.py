"""Every task in headless Chromium, from the first click to the loaded responses, and the report.

Nothing leaves this computer: JATOS and Prolific are a mock on loopback, and the browser's request
for the pinned address is answered from npm's copy.
"""

import csv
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

import gridmcmc
from gridmcmc import Notice, build_trials, tabulate_responses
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
# The grey level in the middle of each cell, as it is on a canvas.
READ_CELLS = """(canvas, [rows, columns] = [5, 5]) => {
  const { width, height } = canvas;
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  const mid = (n, size) => Array.from({ length: n }, (_, i) => size * (i + .5) / n | 0);
  return mid(rows, height).map((y) => mid(columns, width).map((x) => data[4 * (y * width + x)]));
}"""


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
def context(browser, npm_copy):
    with browser.new_context(viewport={"width": 1280, "height": 680}) as context:
        context.set_default_timeout(15_000)
        serve_pinned(context, npm_copy)
        errors = []
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("dialog", lambda dialog: dialog.accept())
        yield context
    assert errors == []


@pytest.fixture
def page(context):
    page = context.new_page()
    page.add_init_script(SEED_RANDOM)
    page.add_init_script(NO_GAPS)
    return page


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
    page.click(f"button:enabled:has-text('{label}')", force=True)


def download(page, path, label="Download my answers"):
    with page.expect_download() as started:
        press(page, label)
    started.value.save_as(path)
    return json.loads(path.read_text())["rows"]


def on_screen(page, selector, grid=(5, 5)):
    script = f"(all, grid) => all.map((canvas) => ({READ_CELLS})(canvas, grid))"
    return page.eval_on_selector_all(f"{selector} canvas", script, [*grid])


def greys(images):
    return [(255 * (1 - np.asarray(image))).tolist() for image in images]


def choose(page, position):
    """Click a query, and return all of them as the participant saw them."""
    wait_for(page, "Which picture")
    seen = on_screen(page, ".queries")
    page.click(f".queries button:enabled >> nth={position}", force=True)
    return seen


def type_answer(page, text):
    page.fill("#answer", text)
    page.keyboard.press("Enter")


def test_static_trials_survive_a_reload_and_load_as_clicked(page, tmp_path):
    written = write_grid_experiment(tmp_path, TRIALS)
    page.goto(f"{written.page.as_uri()}?condition=static&{PROLIFIC_QUERY}")
    press(page, "Start")
    examples, seen = [], []
    for number in range(20):
        wait_for(page, f"Pattern {number + 1} of 20")
        if number == 7:
            page.reload()
            press(page, "Continue")
            press(page, "Start")
            wait_for(page, "Pattern 8 of 20")
        examples.append(on_screen(page, ".examples"))
        seen.append(choose(page, number % 9))
    rows = download(page, tmp_path / "saved.json")
    assert page.evaluate("localStorage.length") == 1
    press(page, "I have the file")
    assert page.evaluate("localStorage.length") == 0

    with pytest.warns(Notice, match="Kept 1 answer from a trial that was resumed"):
        loaded = read_choices(tmp_path / "saved.json", TRIALS).answers
    assert {(answer.participant, answer.condition) for answer in loaded} == {(0, "static")}
    assert len({BY_ID[answer.trial_id].concept for answer in loaded}) == len(loaded) == 20
    for number, (row, answer) in enumerate(zip(rows, loaded, strict=True)):
        trial = BY_ID[answer.trial_id]
        queries = greys(trial.queries)
        assert examples[number] == greys(trial.examples)
        assert seen[number][number % 9] == queries[answer.choice]
        assert seen[number] == [queries[int(index)] for index in row["order"].split()]
        assert row.items() >= {**PROLIFIC, "resumed": number == 7, "finished": True}.items()
        assert row["rt"] > 0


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
    page.goto(write_number_experiment(tmp_path, jspsych="npm").page.as_uri())
    wait_for(page, "locksmith")
    press(page, "Start")
    typed = {}
    for number in range(27):
        if number in (9, 18):
            press(page, "Go in")
        wait_for(page, f"Box {number + 1} of 27")
        examples = tuple(map(int, page.inner_text(".numbers").split(",")))
        if number == 0:
            for bad in ["", str(examples[0]), "2 31", "-3", "<b>two</b>"]:
                type_answer(page, bad)
                expected = "at least one" if bad in ("", str(examples[0])) else bad.split()[-1]
                assert expected in page.inner_text(".problem")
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


def test_typed_numbers_are_read_as_meant_or_refused_with_the_true_reason(page, tmp_path):
    page.goto(write_number_experiment(tmp_path, n=5000).page.as_uri())
    read = {
        "05 17.": [5, 17],
        "１２，３、4": [12, 3, 4],
        "1, 400": [1, 400],
        "7,400,9": [7, 400, 9],
    }
    for text, numbers in read.items():
        assert page.evaluate("(text) => checkAnswer(text, [2])", text) == {"numbers": numbers}
    refused = dict.fromkeys(["2²", "½", "1.5", "1.000", "1-5", "1e3"], "digits 0 to 9")
    refused |= dict.fromkeys(["1,400", "9 2,3,400", "7,005", "1，400"], "one number or two")
    refused |= dict.fromkeys(["0", "5001"], "between 1 and 5000")
    for text, reason in refused.items():
        assert reason in page.evaluate("(text) => checkAnswer(text, [2]).problem", text), text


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
    rows = download(page, tmp_path / "left.json", "not mine")
    assert [(r["answer"], r["planned"], r["finished"]) for r in rows] == [("1 2 29 30", 9, False)]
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


def stored(page):
    return page.evaluate("JSON.parse(Object.values(localStorage)[0])")


def test_a_second_click_does_not_answer_the_next_trial(context, tmp_path):
    page = context.new_page()
    page.clock.install()
    page.goto(write_grid_experiment(tmp_path, TRIALS, conditions="static").page.as_uri())
    press(page, "Start")
    box = page.locator(".queries button:enabled").nth(4).bounding_box()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 10)
    answers = []
    for pause in (0, 200, 300, 200):  # clicks at 0, 200, 500 and 700 ms
        page.clock.run_for(pause)
        page.mouse.click(box["x"] + 20, box["y"] + 20)
        answers.append(len(stored(page)["rows"]))
    assert answers == [1, 1, 1, 2]


@pytest.mark.parametrize("is_told", [True, False], ids=["awake", "asleep"])
def test_an_older_tab_never_overwrites_a_newer_one(page, context, tmp_path, is_told):
    written = write_grid_experiment(tmp_path, TRIALS, conditions="static", per_participant=4)
    if not is_told:
        page.add_init_script("addEventListener('storage', (e) => e.stopImmediatePropagation())")
    page.goto(written.page.as_uri())
    press(page, "Start")
    choose(page, 0)
    wait_for(page, "Pattern 2 of 4")
    newer = context.new_page()
    newer.add_init_script(NO_GAPS)
    newer.goto(written.page.as_uri())
    press(newer, "Continue")
    press(newer, "Start")
    for number in (2, 3):
        choose(newer, 1)
        wait_for(newer, f"Pattern {number + 1} of 4")
    kept = stored(newer)
    if not is_told:
        choose(page, 2)
    wait_for(page, "opened in another tab")
    assert stored(page) == kept and len(kept["rows"]) == 3
    press(page, "Use this tab instead")
    wait_for(page, "3 of 4 answers")


def test_a_reload_before_the_first_answer_keeps_the_plan(context, tmp_path):
    page = context.new_page()
    page.goto(write_grid_experiment(tmp_path, TRIALS).page.as_uri())
    wait_for(page, "Rounds in all")
    plan, text = stored(page)["steps"], page.inner_text("body")
    page.reload()
    wait_for(page, "Rounds in all")
    assert (stored(page)["steps"], page.inner_text("body")) == (plan, text)


OFF_SCREEN = """() => [...document.querySelectorAll("canvas, button, p")].filter((node) => {
  const { left, top, right, bottom } = node.getBoundingClientRect();
  return Math.min(left, top) < 0 || right > innerWidth || bottom > innerHeight;
}).length"""


@pytest.mark.parametrize("task", ["choose", "complete"])
def test_a_trial_fits_a_phone_or_says_to_scroll(page, tmp_path, task):
    written = write_grid_experiment(tmp_path, TRIALS, task=task, conditions="static")
    page.goto(written.page.as_uri())
    press(page, "Start")
    wait_for(page, "Pattern 1 of 20")
    for width, height, fits in (844, 340, True), (320, 480, True), (200, 200, False):
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("new Promise(requestAnimationFrame)")
        assert (page.evaluate(OFF_SCREEN) == 0) == fits
        assert ("Scroll to see" in page.inner_text("body")) != fits


def test_the_cross_shows_in_high_contrast_and_buttons_fit_a_phone(page, tmp_path):
    page.emulate_media(forced_colors="active", color_scheme="dark")
    page.set_viewport_size({"width": 320, "height": 480})
    page.goto(write_grid_experiment(tmp_path, TRIALS, conditions="rapid").page.as_uri())
    press(page, "Start")
    page.evaluate("() => { window.flash = () => new Promise((end) => { window.end = end; }); }")
    press(page, "Show the examples")
    [cells] = on_screen(page, ".flash")
    assert cells[2][2] == 0 and np.sum(cells) == 24 * 255
    page.evaluate("end({})")
    choose(page, 0)
    wait_for(page, "Pattern 2")
    page.reload()
    wait_for(page, "Welcome back")
    assert page.evaluate(OFF_SCREEN) == 0


def on_board(page, columns=5):
    """The board in # and ., by the colours that the participant sees."""
    script = "(all) => all.map((cell) => getComputedStyle(cell).backgroundColor)"
    marks = {"rgb(0, 0, 0)": "#", "rgb(255, 255, 255)": "."}
    cells = "".join(marks.get(c, "?") for c in page.eval_on_selector_all(".board > *", script))
    return "/".join(cells[start : start + columns] for start in range(0, len(cells), columns))


def fill_in(page, before, wanted):
    clicks = [
        index
        for index, (old, new) in enumerate(
            zip(before.replace("/", ""), wanted.replace("/", ""), strict=True)
        )
        for _ in range({".#": 1, "?#": 1, "?.": 2}.get(old + new, 0))
    ]
    page.wait_for_selector(".board button:enabled")
    page.eval_on_selector_all(".board > *", "(all, at) => at.map((i) => all[i].click())", clicks)


def take_drawing_task(page, folder, task, rounds):
    """Answer with a test image of each concept. Returns the plain table, and what was seen."""
    written = write_grid_experiment(folder, TRIALS[::3], task=task, per_participant=rounds)
    page.goto(written.page.as_uri())
    press(page, "Start")
    seen = []
    for number in range(rounds):
        wait_for(page, f"Pattern {number + 1} of {rounds}")
        shown, before = on_screen(page, ".examples"), on_board(page)
        trial = next(trial for trial in TRIALS if greys(trial.examples) == shown)
        wanted = str(trial.queries[trial.target])
        if number == 0:
            press(page, "Next")
            assert "first" in page.inner_text(".problem")
        fill_in(page, before, wanted)
        assert on_board(page) == wanted
        seen.append((" ".join(trial.examples.texts()), before, wanted))
        press(page, "Next")
    download(page, folder / "saved.json")
    assert tabulate_responses(folder / "saved.json", folder / "table.csv").answers == rounds
    with (folder / "table.csv").open() as file:
        return list(csv.DictReader(file)), seen


def fit_to_table(folder):
    """One person took part, so trials are held out. The saved model must be the fitted one."""
    result = gridmcmc.fit(folder / "table.csv", "pixel", by="item", folds=2, threads=1)
    result.model.save(folder / "fitted.toml")
    assert gridmcmc.load_model(folder / "fitted.toml") == result.model
    return result.task, result.answers, result.measures["pixel"][0].uniform


def test_drawings_load_as_drawn_and_are_fitted(page, tmp_path):
    rows, seen = take_drawing_task(page, tmp_path, "draw", 4)
    assert [(row["examples"], row["image"]) for row in rows] == [(e, w) for e, _, w in seen]
    assert fit_to_table(tmp_path) == ("drawings", 4, pytest.approx(25 * np.log(2)))


def test_completions_load_as_filled_in_and_are_fitted(page, tmp_path):
    rows, seen = take_drawing_task(page, tmp_path, "complete", 4)
    assert [(row["examples"], row["image"], row["answer"]) for row in rows] == seen
    assert {row["image"].count("?") for row in rows} == {6}
    assert fit_to_table(tmp_path) == ("completions", 4 * 6, pytest.approx(np.log(2)))


def large_trials(grid):
    drawn = gridmcmc.draw_concepts("pixel", 9, 4, grid=grid)
    stimuli = {f"concept {number}": images for number, (_, images) in enumerate(drawn)}
    return build_trials(stimuli, infer_concepts=False)[:1]


def sizes_on_screens(page, selector):
    """For a laptop, a tablet and a phone both ways, the width and height of each such element."""
    found = []
    for width, height in (360, 640), (844, 340), (768, 1024), (1280, 680):
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("new Promise(requestAnimationFrame)")
        assert page.evaluate(OFF_SCREEN) == 0 and "Scroll to see" not in page.inner_text("body")
        script = (
            "(all) => all.map((x) => x.getBoundingClientRect()).map((r) => [r.width, r.height])"
        )
        found.insert(0, page.eval_on_selector_all(selector, script))
    return np.array(found)


@pytest.mark.parametrize("grid", [(32, 32), (12, 9)], ids=str)
def test_large_queries_are_shown_larger_and_load_as_clicked(page, tmp_path, grid):
    [trial] = trials = large_trials(grid)
    page.goto(write_grid_experiment(tmp_path, trials, conditions="static").page.as_uri())
    press(page, "Start")
    wait_for(page, "Which picture")
    assert sizes_on_screens(page, ".queries canvas")[0].min() > 150  # 102 on a small grid
    assert on_screen(page, ".examples", grid) == greys(trial.examples)
    seen = on_screen(page, ".queries", grid)
    choose(page, 7)
    download(page, tmp_path / "saved.json")
    [answer] = read_choices(tmp_path / "saved.json", trials).answers
    assert seen[7] == greys(trial.queries)[answer.choice]


@pytest.mark.parametrize(("task", "grid"), [("draw", (32, 32)), ("complete", (20, 31))], ids=str)
def test_large_boards_have_square_cells_and_load_as_filled_in(page, tmp_path, task, grid):
    [trial] = trials = large_trials(grid)
    page.goto(write_grid_experiment(tmp_path, trials, task=task).page.as_uri())
    press(page, "Start")
    page.wait_for_selector(".board button:enabled")
    sizes = sizes_on_screens(page, ".board > *")
    assert np.ptp(sizes, axis=(1, 2)).max() < 0.1 and sizes[0].min() > 17
    before, wanted = on_board(page, grid[1]), str(trial.queries[trial.target])
    fill_in(page, before, wanted)
    page.click(".board button >> nth=-1")  # and the mouse reaches the last cell
    answer = on_board(page, grid[1])
    assert sum(map(str.__ne__, answer, wanted)) == 1
    press(page, "Next")
    download(page, tmp_path / "saved.json")
    row = tabulate_responses(tmp_path / "saved.json").to_frame().iloc[0]
    assert row["examples"] == " ".join(trial.examples.texts())
    assert row.tolist()[5:] == [before] * (task == "complete") + [answer]


def test_the_report_prints_on_a4_without_cutting_a_table(page, tmp_path):
    own = {f"a_model_with_a_long_name_{n}": [[1 / 9] * 9] for n in range(6)}
    predictions = gridmcmc.predict_trials(TRIALS[:1], models=["pixel"], own=own)
    choices = gridmcmc.simulate_choices(predictions, {"long" * 30: "pixel"}, participants=6)
    gridmcmc.write_report(gridmcmc.compare_models(choices, predictions, resamples=100), tmp_path)
    width = 703  # A4 less its margins, in CSS pixels
    page.set_viewport_size({"width": width, "height": 1000})
    page.emulate_media(media="print")
    page.goto((tmp_path / "report.html").as_uri())
    edges = page.eval_on_selector_all(
        "table", "(all) => all.map((t) => t.getBoundingClientRect().right)"
    )
    assert len(edges) == 8 and min(edges) > 0 and max(edges) <= width

"use strict";
// What the grid tasks share: the plan, the examples in either condition, and fitting the screen.

const SMALL_SIDE = 8;
const TRIALS = new Map(study.concepts.flat().map((trial) => [trial.id, trial]));

// Shades are rows of grey levels, from 0 (black) to 255.
const shadesOf = (image) =>
  image.split("/").map((row) => [...row].map((cell) => (cell === "#" ? 0 : 255)));

const noiseLike = (shades) =>
  shades.map((row) => row.map(() => 32 + Math.floor(192 * Math.random())));

// How many times larger than usual a picture is shown, where the screen has room.
const enlargement = (shades) =>
  Math.min(2.5, Math.max(1, shades.length / SMALL_SIDE, shades[0].length / SMALL_SIDE));

function picture(shades) {
  const cell = Math.min(48, Math.round(384 / Math.max(shades.length, shades[0].length)));
  const line = Math.ceil(cell / 16); // thinner lines vanish when a picture is shown small
  const [height, width] = [shades.length * cell + line, shades[0].length * cell + line];
  const canvas = element("canvas", { width, height });
  const pen = canvas.getContext("2d");
  pen.fillStyle = "#bbb";
  pen.fillRect(0, 0, width, height);
  shades.forEach((row, r) =>
    row.forEach((shade, c) => {
      pen.fillStyle = `rgb(${shade} ${shade} ${shade})`;
      pen.fillRect(c * cell + line, r * cell + line, cell - line, cell - line);
    }),
  );
  return canvas;
}

// Everything is painted beforehand, so that a frame only copies one picture.
function flashExamples(display, examples) {
  const shades = examples.map(shadesOf);
  const pictures = [...shades, noiseLike(shades[0])].map(picture);
  const { width, height } = pictures[0];
  const stage = element("canvas", { width, height });
  stage.style.setProperty("--scale", enlargement(shades[0]));
  const pen = stage.getContext("2d");
  pen.fillStyle = "#fff"; // high-contrast modes darken the page, but not a canvas
  pen.fillRect(0, 0, width, height);
  pen.fillStyle = "#000";
  pen.fillRect(width / 2 - 16, height / 2 - 2, 32, 4);
  pen.fillRect(width / 2 - 2, height / 2 - 16, 4, 32);
  display.replaceChildren(element("div", { className: "flash" }, stage));
  const draws = pictures.map((source) => () => pen.drawImage(source, 0, 0));
  return flash(draws, study.intervalMs);
}

// Shrinks the pictures, to half the usual size at most.
// If that is not enough, the page says to scroll.
function fitScreen() {
  const trial = document.querySelector(".trial");
  if (!trial) return;
  const { body } = document;
  const overflows = () => body.scrollHeight > body.clientHeight || body.scrollWidth > body.clientWidth;
  trial.classList.remove("too-large");
  for (let percent = 5 * Math.round(20 * trial.dataset.largest); percent >= 50; percent -= 5) {
    trial.style.setProperty("--scale", percent / 100);
    if (!overflows()) return;
  }
  trial.classList.add("too-large");
}
addEventListener("resize", fitScreen);

// `ask(trial, step, answer)` gives {question, controls}, whose controls call `answer` with the data.
function gridTrial(steps, index, ask) {
  const { id, condition } = steps[index];
  const trial = TRIALS.get(id);
  return trialOf("grid", async (display, finish) => {
    const above = [paragraph(`Pattern ${index + 1} of ${steps.length}`, "count")];
    let timing = {};
    if (trial.examples.length && condition === "rapid") {
      await new Promise((go) => present(display, ...above, button("Show the examples", go)));
      timing = await flashExamples(display, trial.examples);
    } else if (trial.examples.length) {
      const pictures = trial.examples.map(shadesOf).map(picture);
      above.push(element("div", { className: "examples" }, ...pictures));
    }
    const shown = performance.now();
    const { question, controls } = ask(trial, steps[index], (data) =>
      finish({ condition, ...data, rt: Math.round(performance.now() - shown), ...timing }),
    );
    const hint = paragraph("Scroll to see everything.", "scroll-hint");
    const parts = [element("div", {}, hint, ...above, paragraph(question)), controls];
    const largest = enlargement(shadesOf(trial.image ?? trial.queries[0]));
    const whole = element("div", { className: largest > 1 ? "trial many-cells" : "trial" }, ...parts);
    whole.dataset.largest = largest;
    present(display, whole);
    fitScreen();
  });
}

function planGrid(shuffle, parameters) {
  const condition = parameters.condition ?? shuffle(study.conditions)[0];
  if (!study.conditions.includes(condition)) {
    throw new Error(`the link's condition must be ${study.conditions.join(" or ")}.`);
  }
  // One trial of every concept comes before a second of any.
  const ranked = study.concepts.flatMap((trials) => shuffle(trials).map((t, rank) => [rank, t]));
  const chosen = shuffle(ranked).sort(([a], [b]) => a - b).slice(0, study.perParticipant);
  return chosen.map(([, { id, queries = [] }]) => ({
    id,
    condition,
    order: shuffle([...queries.keys()]),
  }));
}

const VIEWING = {
  static: "The examples stay on the screen, so look for as long as you like.",
  rapid:
    "Look at the cross. The examples will flash there very quickly, one after another, followed " +
    "by a grey patch that you can ignore. They are shown only once. If flashing pictures can " +
    "make you unwell, please close this page now.",
};

"use strict";
// The grid task: examples of a pattern, then a choice among the queries.

const CELL = 48;
const LINE = 2;
const TRIALS = new Map(study.concepts.flat().map((trial) => [trial.id, trial]));

// Shades are rows of grey levels, from 0 (black) to 255.
const shadesOf = (image) =>
  image.split("/").map((row) => [...row].map((cell) => (cell === "#" ? 0 : 255)));

const noiseLike = (shades) =>
  shades.map((row) => row.map(() => 32 + Math.floor(192 * Math.random())));

function picture(shades) {
  const [height, width] = [shades.length * CELL + LINE, shades[0].length * CELL + LINE];
  const canvas = element("canvas", { width, height });
  const pen = canvas.getContext("2d");
  pen.fillStyle = "#aaa";
  pen.fillRect(0, 0, width, height);
  shades.forEach((row, r) =>
    row.forEach((shade, c) => {
      pen.fillStyle = `rgb(${shade} ${shade} ${shade})`;
      pen.fillRect(c * CELL + LINE, r * CELL + LINE, CELL - LINE, CELL - LINE);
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
  const pen = stage.getContext("2d");
  pen.fillRect(width / 2 - 16, height / 2 - 2, 32, 4);
  pen.fillRect(width / 2 - 2, height / 2 - 16, 4, 32);
  display.replaceChildren(element("div", { className: "flash" }, stage));
  const draws = pictures.map((source) => () => pen.drawImage(source, 0, 0));
  return flash(draws, study.intervalMs);
}

function askChoice(display, above, queries, order) {
  return new Promise((answer) => {
    const shown = performance.now();
    const buttons = order.map((choice, position) => {
      const onclick = singleClick(() =>
        answer({ choice, rt: Math.round(performance.now() - shown) }),
      );
      const label = { ariaLabel: `Picture ${position + 1}`, onclick };
      return element("button", label, picture(shadesOf(queries[choice])));
    });
    const grid = element("div", { className: "queries" }, ...buttons);
    grid.style.gridTemplateColumns = `repeat(${Math.ceil(Math.sqrt(order.length))}, auto)`;
    display.replaceChildren(...above, paragraph("Which picture shows the same pattern?"), grid);
  });
}

function gridTrial(steps, index) {
  const { id, condition, order } = steps[index];
  const { examples, queries } = TRIALS.get(id);
  return trialOf("grid", async (display, finish) => {
    const above = [paragraph(`Pattern ${index + 1} of ${steps.length}`, "count")];
    let timing = {};
    if (condition === "rapid") {
      await new Promise((go) => display.replaceChildren(...above, button("Show the examples", go)));
      timing = await flashExamples(display, examples);
    } else {
      const pictures = examples.map(shadesOf).map(picture);
      above.push(element("div", { className: "examples" }, ...pictures));
    }
    const answer = await askChoice(display, above, queries, order);
    finish({ task: "grid", condition, trial_id: id, order: order.join(" "), ...answer, ...timing });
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
  return chosen.map(([, { id, queries }]) => ({
    id,
    condition,
    order: shuffle([...queries.keys()]),
  }));
}

const VIEWING = {
  static: "The examples stay at the top of the screen, so look for as long as you like.",
  rapid:
    "Look at the cross. The examples will flash there very quickly, one after another, followed " +
    "by a grey patch that you can ignore. They are shown only once. If flashing pictures can " +
    "make you unwell, please close this page now.",
};

launch({
  plan: planGrid,
  trials: (steps, index) => [gridTrial(steps, index)],
  instructions: (steps) =>
    message(
      document.title,
      [
        "In each round you will see a few small pictures. They are examples of one pattern.",
        VIEWING[steps[0].condition],
        "Then click the new picture that most likely shows the same pattern. If you are unsure, " +
          `make your best guess. Rounds in all: ${steps.length}.`,
      ],
      "Start",
    ),
});

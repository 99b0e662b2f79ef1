"use strict";
// The two tasks in which people colour cells: draw a new example, or fill in the hidden cells.

const COLOURS = { "#": "black", ".": "white", "?": "hidden" };
const IS_DRAWING = study.task === "draw";

// Each `?` of the image is a button. In a drawing they start white. In a completion they start
// hidden, so that neither colour is the answer of someone who does nothing.
function editor(image) {
  const given = image.split("/").map((row) => [...row]);
  const cells = given.map((row) => row.map((cell) => (IS_DRAWING ? "." : cell)));
  const nodes = given.flatMap((row, r) =>
    row.map((cell, c) => {
      const isOpen = cell === "?";
      const node = element(isOpen ? "button" : "div", isOpen ? {} : { role: "img" });
      const paint = () => {
        node.className = COLOURS[cells[r][c]];
        node.ariaLabel = `Row ${r + 1}, column ${c + 1}: ${node.className}`;
        node.textContent = isOpen && !IS_DRAWING ? "?" : "";
      };
      if (isOpen) {
        node.onclick = () => {
          cells[r][c] = cells[r][c] === "#" ? "." : "#";
          paint();
        };
      }
      paint();
      return node;
    }),
  );
  const board = element("div", { className: "board" }, ...nodes);
  board.style.setProperty("--columns", given[0].length);
  board.style.setProperty("--longer-side", Math.max(given.length, given[0].length));
  return { board, text: () => cells.map((row) => row.join("")).join("/") };
}

function problemWith(picture) {
  if (picture.includes("?")) return "Give every blue square a colour first.";
  return IS_DRAWING && !picture.includes("#") ? "Make at least one square black first." : "";
}

function questionFor(examples) {
  if (IS_DRAWING) return examples.length ? "Draw a new picture of this pattern." : "Draw a pattern.";
  const start = examples.length ? "This picture shows the same pattern. " : "";
  return `${start}Fill in each “?”.`;
}

function askCells({ id, concept, examples, image }, step, answer) {
  const { board, text } = editor(image);
  const problem = element("p", { className: "problem", role: "alert" });
  board.addEventListener("click", () => (problem.textContent = ""));
  const submit = () => {
    problem.textContent = problemWith(text());
    if (problem.textContent) return;
    const images = IS_DRAWING ? { image: text() } : { image, answer: text() };
    answer({ task: `grid-${study.task}`, item: id, concept, examples: examples.join(" "), ...images });
  };
  const next = element("div", { className: "next" }, button("Next", submit), problem);
  const controls = element("div", { className: "editor" }, board, next);
  return { question: questionFor(examples), controls };
}

const HOW = {
  draw:
    "You will get an empty grid. Draw a new picture in it: click a square to " +
    "make it black, and click it again to make it white.",
  complete:
    "You will get a picture in which some squares are hidden, and marked “?”. Give each the " +
    "colour that it most likely has: click it once for black, and again for white.",
};

launch({
  plan: planGrid,
  trials: (steps, index) => [gridTrial(steps, index, askCells)],
  instructions(steps) {
    const hasExamples = steps.some(({ id }) => TRIALS.get(id).examples.length);
    const viewing = [
      "In each round you will see a few small pictures. They are examples of one pattern.",
      VIEWING[steps[0].condition],
    ];
    const ending = `If you are unsure, make your best guess. Rounds in all: ${steps.length}.`;
    return message(document.title, [...(hasExamples ? viewing : []), HOW[study.task], ending], "Start");
  },
});

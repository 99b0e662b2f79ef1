"use strict";
// The choice task: examples of a pattern, then a choice among the queries.

function askChoice({ id, queries }, { order }, answer) {
  const buttons = order.map((choice, position) => {
    const onclick = () => answer({ task: "grid", trial_id: id, order: order.join(" "), choice });
    const label = { ariaLabel: `Picture ${position + 1}`, onclick };
    return element("button", label, picture(shadesOf(queries[choice])));
  });
  const controls = element("div", { className: "queries" }, ...buttons);
  controls.style.gridTemplateColumns = `repeat(${Math.ceil(Math.sqrt(order.length))}, auto)`;
  return { question: "Which picture shows the same pattern?", controls };
}

launch({
  plan: planGrid,
  trials: (steps, index) => [gridTrial(steps, index, askChoice)],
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

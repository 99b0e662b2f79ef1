// Callbacks for WebPPL's MCMC, which stops after a number of steps and not after a time.
const fs = require('fs');
const path = require('path');
const { templates } = require('./grammar');

const FIRST_MARK_SECONDS = 0.001;
const MARK_GROWTH = 1.1;

// Keeps each step's template and score, and marks the time now and then. The clock starts after
// compilation, with the search for a first state. At the end it writes all that and exits.
function recorder(budget, folder) {
  const [visited, scores, marks] = [[], [], []];
  let started;
  let nextMark = Math.min(FIRST_MARK_SECONDS, budget);

  function finish() {
    const write = (name, data) => fs.writeFileSync(path.join(folder, name), data);
    write('templates.uint8', Uint8Array.from(visited));
    write('scores.float64', Float64Array.from(scores));
    write('chain.json', JSON.stringify({ names: templates.map(({ name }) => name), marks }));
    process.exit(0);
  }

  return {
    initialize() {
      started = performance.now();
    },
    iteration(trace) {
      visited.push(trace.value.template);
      scores.push(trace.score);
      const seconds = (performance.now() - started) / 1000;
      if (seconds < nextMark) return;
      marks.push([seconds, visited.length]);
      nextMark = Math.min(seconds * MARK_GROWTH, budget);
      if (seconds >= budget) finish();
    },
  };
}

module.exports = { recorder };

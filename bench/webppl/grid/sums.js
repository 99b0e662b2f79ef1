// P(examples | program), summed over `any` draws and placements.
//
// The whole sum can have billions of terms, so it is bounded in two ways. After each action only
// the `states` likeliest executions go on. Before two sets of images are multiplied out, each is
// cut to the `images` that promise most for the example. Both only drop terms: the result is a
// fixed lower bound, which can be cached, and is exact when no limit is met.
// tests/test_webppl_models.py estimates the posterior mass that this loses, and holds it under 1%.
const { VALUES } = require('./grammar');
const { CELLS, CHANCE_BY_FLIPS, NOISE, inkCount } = require('./images');
const { BLANK, act, cached, fits, isAny } = require('./traces');

const LIMITS = { states: 128, images: 32 };
const NO_LIMITS = { states: Infinity, images: Infinity };

// Stray ink costs its flip for good. Ink on the example may come from another trace as well.
const powers = (base) => Float64Array.from({ length: CELLS + 1 }, (_, cells) => base ** cells);
const LOSS_BY_STRAY_INK = powers(NOISE / (1 - NOISE));
const GAIN_BY_INK = powers(2.5);

const NOTHING = { images: [0], weights: [1] };

function concreteParameters({ name, parameters }) {
  return parameters.reduce((lists, value, index) => {
    const values = isAny(name, index, value) ? [...VALUES[name][index].keys()] : [value];
    return lists.flatMap((list) => values.map((one) => [...list, one]));
  }, [[]]);
}

// Each distinct shape that a trace can end with, and its chance.
function outcomes(actions, limit) {
  let runs = [{ state: BLANK, chance: 1 }];
  actions.forEach((action, index) => {
    const options = concreteParameters(action);
    const cursorMatters = actions.slice(index + 1).some(({ name }) => name !== 'COPY');
    const merged = new Map();
    for (const run of runs) {
      for (const parameters of options) {
        const state = act(run.state, action.name, parameters);
        if (state === null) continue;
        const cursor = cursorMatters ? 64 * (state.row + 32) + state.column + 32 : 0;
        const key = cursor * 2 ** 27 + 4 * state.ink + state.copies;
        if (!merged.has(key)) merged.set(key, { state, chance: 0 });
        merged.get(key).chance += run.chance / options.length;
      }
    }
    runs = [...merged.values()];
    if (runs.length > limit) runs = runs.sort((a, b) => b.chance - a.chance).slice(0, limit);
  });
  return runs;
}

// A cloud is a list of images with weights.
function placements({ ink, height, width }, chance) {
  const images = [];
  for (let corner = 0; corner < CELLS; corner++) {
    if (fits(height, width, corner)) images.push(ink << corner);
  }
  return { images, weights: images.map(() => chance / images.length) };
}

function unions(first, second, cloud = { images: [], weights: [] }) {
  for (let i = 0; i < first.images.length; i++) {
    for (let j = 0; j < second.images.length; j++) {
      cloud.images.push(first.images[i] | second.images[j]);
      cloud.weights.push(first.weights[i] * second.weights[j]);
    }
  }
  return cloud;
}

function mostPromising(cloud, example, limit) {
  const { images, weights } = cloud;
  if (images.length <= limit) return cloud;
  const promise = new Float64Array(images.length);
  for (let i = 0; i < images.length; i++) {
    const [on, off] = [inkCount(images[i] & example), inkCount(images[i] & ~example)];
    promise[i] = weights[i] * GAIN_BY_INK[on] * LOSS_BY_STRAY_INK[off];
  }
  const least = promise.slice().sort().at(-limit);
  const kept = { images: [], weights: [] };
  const keep = (i) => (kept.images.push(images[i]), kept.weights.push(weights[i]));
  for (let i = 0; i < images.length; i++) if (promise[i] > least) keep(i);
  for (let i = 0; kept.images.length < limit; i++) if (promise[i] === least) keep(i);
  return kept;
}

function chanceOfSeeing(example, first, second) {
  const { images, weights } = second;
  let total = 0;
  for (let i = 0; i < first.images.length; i++) {
    const image = first.images[i];
    let sum = 0;
    for (let j = 0; j < images.length; j++) {
      sum += weights[j] * CHANCE_BY_FLIPS[inkCount((image | images[j]) ^ example)];
    }
    total += first.weights[i] * sum;
  }
  return total;
}

function summedLikelihood(examples, limits = LIMITS) {
  const [byProgram, cloudsByTrace] = [new Map(), new Map()];
  const cut = (cloud, example) => mostPromising(cloud, example, limits.images);

  // For each outcome and example, calls visit(example's index, all copies but one, the last copy).
  function forEachOutcome(trace, visit) {
    for (const { state, chance } of outcomes(trace.drawing, limits.states)) {
      const [once, last] = [placements(state, 1), placements(state, chance)];
      const earlier = [NOTHING, once][state.copies - 1] ?? unions(once, once);
      examples.forEach((example, i) => visit(i, cut(earlier, example), last));
    }
  }

  const clouds = (trace) =>
    cached(cloudsByTrace, drawingKey(trace), () => {
      const all = examples.map(() => ({ images: [], weights: [] }));
      forEachOutcome(trace, (i, earlier, last) => unions(earlier, last, all[i]));
      return all.map((cloud, i) => cut(cloud, examples[i]));
    });

  function chancesOfOneTrace(trace) {
    const chances = examples.map(() => 0);
    forEachOutcome(trace, (i, ...pair) => (chances[i] += chanceOfSeeing(examples[i], ...pair)));
    return chances;
  }

  function chancesOfManyTraces(traces) {
    const [last, ...others] = traces.map(clouds);
    return examples.map((example, i) => {
      const product = others.map((each) => each[i]).reduce((a, b) => unions(a, b));
      return chanceOfSeeing(example, last[i], product);
    });
  }

  const logLikelihood = (traces) =>
    cached(byProgram, traces.map(drawingKey).sort().join(), () => {
      const chances =
        traces.length > 1 ? chancesOfManyTraces(traces) : chancesOfOneTrace(traces[0]);
      return chances.reduce((sum, chance) => sum + Math.log(chance), 0);
    });
  return { logLikelihood };
}

// Equal for traces that differ only in their closing JUMPs.
const drawingKey = ({ code, actions, drawing }) =>
  Math.floor(code / 256 ** (actions.length - drawing.length));

module.exports = { NO_LIMITS, summedLikelihood };

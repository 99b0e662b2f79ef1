// Running one trace's actions. An action is {name, parameters}.
const { VALUES } = require('./grammar');
const { CELLS, SIDE } = require('./images');

const MOST_CACHED = 200000;
const STEPS = [[-1, 0], [1, 0], [0, -1], [0, 1], [-1, -1], [-1, 1], [1, -1], [1, 1]];
const NAMES = Object.keys(VALUES);

// The ink lies in the top-left corner, and the cursor is relative to that corner.
const BLANK = { ink: 0, height: 0, width: 0, row: 0, column: 0, copies: 1 };

function cached(cache, key, compute) {
  let value = cache.get(key);
  if (value === undefined) {
    if (cache.size >= MOST_CACHED) cache.clear();
    cache.set(key, (value = compute()));
  }
  return value;
}

// Ink a patch whose corner is at (top, left), and move the cursor. Null on overflow.
function stamp(state, patch, height, width, top, left, down, right) {
  const [shiftDown, shiftRight] = [Math.max(-top, 0), Math.max(-left, 0)];
  const newHeight = Math.max(state.height, top + height) + shiftDown;
  const newWidth = Math.max(state.width, left + width) + shiftRight;
  if (newHeight > SIDE || newWidth > SIDE) return null;
  const moved = state.ink << (shiftDown * SIDE + shiftRight);
  return {
    ink: moved | (patch << ((top + shiftDown) * SIDE + left + shiftRight)),
    height: newHeight,
    width: newWidth,
    row: state.row + down + shiftDown,
    column: state.column + right + shiftRight,
    copies: state.copies,
  };
}

function grow(state, [rowStep, columnStep], size) {
  const [down, right] = [rowStep * (size - 1), columnStep * (size - 1)];
  const [top, left] = [Math.min(down, 0), Math.min(right, 0)];
  let line = 0;
  for (let i = 0; i < size; i++) line |= 1 << ((i * rowStep - top) * SIDE + i * columnStep - left);
  const [height, width] = [Math.abs(down) + 1, Math.abs(right) + 1];
  return stamp(state, line, height, width, state.row + top, state.column + left, down, right);
}

function add(state, size) {
  let square = 0;
  for (let row = 0; row < size; row++) square |= ((1 << size) - 1) << (row * SIDE);
  return stamp(state, square, size, size, state.row, state.column, 0, 0);
}

// `parameters` has no `any` left in it.
function act(state, name, parameters) {
  const size = VALUES[name].at(-1)[parameters.at(-1)];
  if (name === 'GROW') return grow(state, STEPS[parameters[0]], size);
  if (name === 'ADD') return add(state, size);
  if (name === 'COPY') return { ...state, copies: 1 + size };
  const [rowStep, columnStep] = STEPS[parameters[0]];
  return { ...state, row: state.row + rowStep * size, column: state.column + columnStep * size };
}

const isAny = (name, index, value) => value === VALUES[name][index].length;

function newTrace(actions, code) {
  // A JUMP at the end draws nothing, so its `any` parameters need no draws.
  const drawing = actions.slice(0, actions.findLastIndex(({ name }) => name !== 'JUMP') + 1);
  const anyCounts = drawing.flatMap(({ name, parameters }) =>
    parameters.filter((value, index) => isAny(name, index, value)),
  );
  return { actions, code, drawing, anyCounts, shapes: new Map() };
}

const actionCode = (name, parameters) =>
  1 + 45 * NAMES.indexOf(name) + parameters.reduce((code, value) => 5 * code + value);

const TRACES = new Map();

// `drawn` has, for each name, the parameters of the trace's actions of that name.
function assembleTrace({ names, ranks }, drawn) {
  let code = 0;
  for (let i = 0; i < names.length; i++) {
    code = 256 * code + actionCode(names[i], drawn[names[i]][ranks[i]]);
  }
  return cached(TRACES, code, () =>
    newTrace(names.map((name, i) => ({ name, parameters: drawn[name][ranks[i]] })), code),
  );
}

// The final state, given a value for each `any` in turn. Null on overflow.
function execute(trace, draws) {
  return cached(trace.shapes, draws.reduce((key, draw) => 8 * key + draw, 0), () => {
    let next = 0;
    return trace.drawing.reduce((state, { name, parameters }) => {
      const concrete = parameters.map((x, i) => (isAny(name, i, x) ? draws[next++] : x));
      return state && act(state, name, concrete);
    }, BLANK);
  });
}

const fits = (height, width, corner) =>
  Math.floor(corner / SIDE) + height <= SIDE && (corner % SIDE) + width <= SIDE;

// Enumeration also tries corners that have no chance, and their ink must stay within the mask.
const place = (image, shape, corners) =>
  corners.reduce((union, corner) => union | (shape.ink << corner), image) & ((1 << CELLS) - 1);

module.exports = { BLANK, cached, act, isAny, assembleTrace, execute, fits, place };

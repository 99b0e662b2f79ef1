// The prior over templates, and the values that parameters take.
const SUCCESSORS = {
  START: ['GROW', 'ADD'],
  GROW: ['GROW', 'JUMP', 'COPY', 'START'],
  JUMP: ['GROW', 'JUMP', 'ADD', 'START'],
  ADD: ['JUMP', 'START'],
  COPY: ['START'],
};
const LAST = ['GROW', 'ADD', 'COPY'];
const LENGTHS = [1, 2, 3, 4, 5];
const LENGTH_DECAY = 0.9;

// A parameter is an index into its values; one past their end means `any`.
const DIRECTIONS = ['u', 'd', 'l', 'r', 'ul', 'ur', 'dl', 'dr'];
const VALUES = {
  GROW: [DIRECTIONS, [2, 3, 4, 5]],
  JUMP: [DIRECTIONS, [1, 2, 3, 4]],
  ADD: [[1, 2, 3]],
  COPY: [[1, 2]],
};

function endings(previous, remaining) {
  if (remaining === 0) return LAST.includes(previous) ? [{ names: [], chance: 1 }] : [];
  const viable = SUCCESSORS[previous]
    .map((name) => ({ name, rests: endings(name, remaining - 1) }))
    .filter(({ rests }) => rests.length > 0);
  return viable.flatMap(({ name, rests }) =>
    rests.map((rest) => ({ names: [name, ...rest.names], chance: rest.chance / viable.length })),
  );
}

// The names of one trace's actions, how many it has of each, and the rank of each among its kind.
function plan(text) {
  const names = text.split(' ');
  const counts = { GROW: 0, JUMP: 0, ADD: 0, COPY: 0 };
  return { names, ranks: names.map((name) => counts[name]++), counts };
}

const templates = LENGTHS.flatMap((length) =>
  endings('START', length).map(({ names, chance }) => ({
    name: names.join(' '),
    weight: LENGTH_DECAY ** length * chance,
    plans: names.join(' ').split(' START ').map(plan),
  })),
);

module.exports = { VALUES, templates };

// An image is a mask of 25 bits, row by row.
const SIDE = 5;
const CELLS = SIDE * SIDE;
const NOISE = 0.02;

const CHANCE_BY_FLIPS = Float64Array.from(
  { length: CELLS + 1 },
  (_, flips) => NOISE ** flips * (1 - NOISE) ** (CELLS - flips),
);

function inkCount(image) {
  const pairs = image - ((image >> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >> 4)) & 0x0f0f0f0f, 0x01010101) >> 24;
}

const readImage = (text) =>
  [...text.replaceAll('/', '')].reduce((image, x, cell) => image | ((x === '#') << cell), 0);

const logChanceOfSeeing = (example, image) => Math.log(CHANCE_BY_FLIPS[inkCount(example ^ image)]);

module.exports = { SIDE, CELLS, NOISE, CHANCE_BY_FLIPS, inkCount, readImage, logChanceOfSeeing };

// What WebPPL code sees as `grid`. All that is not random is plain JavaScript, which runs much
// faster than code that has been through WebPPL's compiler.
module.exports = {
  ...require('./images'),
  ...require('./grammar'),
  ...require('./traces'),
  ...require('./sums'),
  ...require('./recorder'),
  readJson: (path) => JSON.parse(require('fs').readFileSync(path, 'utf8')),
};

// Tests that import the source run kernels that have their assertions.
const { execFileSync } = require('node:child_process');

module.exports = () => {
  const script = require.resolve('../../scripts/build-kernels.mjs');
  execFileSync(process.execPath, [script, '--checked'], { stdio: 'inherit' });
};

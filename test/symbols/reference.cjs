// What binutils and LLVM say of a binary. The tests, the benchmark and the fixtures' build share it.
const { execFileSync } = require('node:child_process');

const run = (tool, args, input) =>
  execFileSync(tool, args, { input, encoding: 'utf8', maxBuffer: 1 << 30, stdio: 'pipe' });

const asLines = (addresses) => addresses.map((address) => `0x${address.toString(16)}\n`).join('');

/** About `count` addresses, spread evenly over the bytes of the functions; all, if there are fewer. */
function codeAddresses(binary, count = Infinity) {
  const functions = run('readelf', ['--syms', '--wide', binary]).matchAll(
    /: ([\da-f]+) +(\w+) FUNC +\w+ +\w+ +(?:\[.*\] +)?\d+ /g,
  );
  const sizes = new Map(
    Array.from(functions, ([, start, size]) => [parseInt(start, 16), Number(size)]),
  );
  const stride = Math.max(1, [...sizes.values()].reduce((sum, size) => sum + size, 0) / count);
  const addresses = [];
  let offset = 0;
  for (const [start, size] of [...sizes].sort(([a], [b]) => a - b)) {
    for (; offset < size; offset += stride) addresses.push(start + Math.floor(offset));
    offset -= size;
  }
  return addresses;
}

/** `symbol file:line`, or only the symbol where there is no line. */
function frameText({ symbol, file, line }) {
  return `${symbol || '??'}${line ? ` ${file}:${line}` : ''}`;
}

/** For each address, its frames as text, innermost first. */
function askLlvm(binary, addresses) {
  const args = ['--no-demangle', '--output-style=JSON', `--obj=${binary}`];
  return run('llvm-symbolizer', args, asLines(addresses))
    .trim()
    .split('\n')
    .map((answer) =>
      JSON.parse(answer).Symbol.map(({ FunctionName, FileName, Line }) =>
        frameText({ symbol: FunctionName, file: FileName, line: Line }),
      ),
    );
}

function askAddr2line(binary, addresses) {
  return run('addr2line', ['-afie', binary], asLines(addresses))
    .split(/^0x[\da-f]+\n/m)
    .slice(1)
    .map((answer) =>
      Array.from(answer.matchAll(/(.*)\n(.*):(\d+|\?).*\n/g), ([, symbol, file, line]) =>
        frameText({ symbol, file, line: Number(line) }),
      ),
    );
}

module.exports = { askAddr2line, askLlvm, asLines, codeAddresses, frameText };

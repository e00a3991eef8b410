// The baseline: reads a file and decodes every byte as ULEB128, keeping nothing.
const { openSync, readSync } = require('node:fs');

const file = openSync(process.argv[2]);
const buffer = Buffer.allocUnsafeSlow(1 << 20);
const state = new Int32Array(3);

function scan(length) {
  let value = state[0];
  let shift = state[1];
  let checksum = state[2];
  for (let at = 0; at < length; at++) {
    const byte = buffer[at];
    value |= (byte & 0x7f) << shift;
    shift += 7;
    if (byte < 0x80) {
      checksum ^= value;
      value = shift = 0;
    }
  }
  state.set([value, shift, checksum]);
}

for (let length; (length = readSync(file, buffer)) > 0;) scan(length);
console.log(state[2]);

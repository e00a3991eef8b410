// A floor: reads a file and does nothing with it. Given a module's path too, it unpacks it with that `ZstdDecoder`.
const { openSync, readSync } = require('node:fs');

const [path, decoderPath] = process.argv.slice(2);
const file = openSync(path);
const buffer = new Uint8Array(1 << 17);
const decoder = decoderPath && new (require(decoderPath).ZstdDecoder)();

let total = 0;
for (let length; (length = readSync(file, buffer)) > 0;) {
  const chunk = buffer.subarray(0, length);
  for (const block of decoder ? decoder.push(chunk) : [chunk]) total += block.length;
}
console.log(total);

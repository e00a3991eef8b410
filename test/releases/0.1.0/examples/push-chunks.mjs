// Decodes a dump from chunks as they arrive, as a server that receives one would.
// node examples/push-chunks.mjs [DUMP.gz]
import { createReadStream } from 'node:fs';
import { createGunzip } from 'node:zlib';
import { Decoder } from 'ljprof';

const file = process.argv[2] ?? new URL('shop-cpu.bin.gz', import.meta.url);
const decoder = new Decoder();
let events = 0;
for await (const chunk of createReadStream(file).pipe(createGunzip()))
  events += decoder.push(chunk).length;
events += decoder.end().length;
console.log(`${decoder.format.kind}: ${events} events, ${decoder.warnings.length} warnings`);

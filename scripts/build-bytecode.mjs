// Runs the usual commands once, and keeps the bytecode of what they ran. See cli/src/part-loader.ts.
import { mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';

const { PartLoader } = createRequire(import.meta.url)('../dist/part-loader.js');

const [CPU, MEMORY] = ['examples/shop-cpu.bin.gz', 'test-data/luajit/mem-reload.bin.gz'];
const CALLS = [
  ['report', CPU],
  ['report', MEMORY],
  ['leaks', MEMORY],
  ['folded', MEMORY],
  ['symbolize', 'test-data/workloads/luajit/native.so', '0x13e4'],
];

const loader = new PartLoader(resolve('dist'));
const { main } = loader.load('./program.js');
for (const words of CALLS) await main(words);
mkdirSync('dist/bytecode');
loader.saveBytecode();

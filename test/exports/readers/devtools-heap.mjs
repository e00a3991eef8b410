// Loads a .heapsnapshot with the worker of DevTools' Memory panel, which chrome-devtools-mcp bundles. Each further
// argument is a JSON list of edge names from the root. It prints the total size, and what the end of each retains.
import { createReadStream } from 'node:fs';
import { DevTools } from '../node_modules/chrome-devtools-mcp/out/Default/gen/src/third_party/index.js';

const [file, ...paths] = process.argv.slice(2);

const worker = new DevTools.HeapSnapshotModel.HeapSnapshotProxy.HeapSnapshotWorkerProxy(
  () => undefined,
  DevTools.Common.Console.Console.instance(),
  new URL('devtools-heap-worker.mjs', import.meta.url).href,
);
let loader;
const loaded = new Promise((resolve) => (loader = worker.createLoader(1, resolve)));
for await (const text of createReadStream(file, 'utf8')) await loader.write(text);
await loader.close();
const snapshot = await loaded;

async function retainedAt(names) {
  let node = { nodeIndex: snapshot.rootNodeIndex };
  for (const name of names) {
    const { items } = await snapshot
      .createEdgesProvider(node.nodeIndex)
      .serializeItemsRange(0, 1000);
    node = items.find((edge) => edge.name === name).node;
  }
  return node.retainedSize;
}

const retained = await Promise.all(paths.map((path) => retainedAt(JSON.parse(path))));
console.log(JSON.stringify({ total: snapshot.totalSize, retained }));
process.exit(0);

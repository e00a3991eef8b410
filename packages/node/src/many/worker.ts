// The entry point of a worker thread, bundled to dist/worker.js.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { runJob } from './job';
import type { WorkerMessage, WorkerTask } from './pool';
import { Queue } from './queue';

const { files, queueMemory, options } = workerData as WorkerTask;
const send = (message: WorkerMessage): void => (parentPort as MessagePort).postMessage(message);

const queue = new Queue(files.length, queueMemory);
void runJob({ queue, files, options, onBytes: (bytes) => send({ bytes }) }).then((result) =>
  send({ result }),
);

// The entry point of a worker thread, bundled to dist/worker.js.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { Job } from './job';
import type { WorkerMessage, WorkerTask } from './pool';
import { Queue } from './queue';

const { paths, queueMemory, options } = workerData as WorkerTask;
const send = (message: WorkerMessage): void => (parentPort as MessagePort).postMessage(message);

const job = new Job(new Queue(paths.length, queueMemory), options, (bytes) => send({ bytes }));
void job.run(paths).then((result) => send({ result }));

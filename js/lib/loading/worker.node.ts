import { parentPort, workerData } from 'node:worker_threads';
import type { WorkerSetUp } from './control.ts';
import { serve } from './serve.ts';

void serve(workerData as WorkerSetUp, (problem) => parentPort?.postMessage(problem));

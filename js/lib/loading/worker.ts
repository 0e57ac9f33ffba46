import type { WorkerSetUp } from './control.ts';
import { serve } from './serve.ts';

onmessage = ({ data }: MessageEvent<WorkerSetUp>) =>
  serve(data, (problem) => {
    postMessage(problem);
  });

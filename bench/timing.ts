/** One run of something to time. A promise that it returns is awaited. */
export type Job = () => unknown;

const SLICE_MS = 2;
const WARM_UP_MS = 20;
/** What is in the cache at the start makes no difference to a job this long. */
const LONG_JOB_MS = 20;
const MIN_ROUNDS = 5;

/** Milliseconds per run over `runs` runs. */
async function timeRuns(job: Job, runs: number): Promise<number> {
  const start = performance.now();
  for (let run = 0; run < runs; run++) {
    const result = job();
    if (result instanceof Promise) await result;
  }
  return (performance.now() - start) / runs;
}

/** Runs a job until the engine has had reason to optimise it; gives its best milliseconds. */
export async function warmUp(job: Job, milliseconds = WARM_UP_MS): Promise<number> {
  let best = Infinity;
  const end = performance.now() + milliseconds;
  for (let runs = 1; performance.now() < end || best === Infinity;) {
    const each = await timeRuns(job, runs);
    // A browser's clock is coarse: too short a slice reads as zero.
    if (each * runs < SLICE_MS / 2) runs *= 2;
    else best = Math.min(best, each);
  }
  return best;
}

/**
 * Lets the jobs take turns in short slices, so that they all meet the same clock speed and noise.
 * The result gives a job's microseconds per run in its best slice.
 */
export async function race(jobs: Job[], seconds: number): Promise<(job: Job) => number> {
  const estimates = new Map<Job, number>();
  for (const job of jobs) estimates.set(job, await warmUp(job));
  // Finalisers and a page's rendering need a turn of the event loop.
  await new Promise((resume) => setTimeout(resume));

  const best = new Map<Job, number>();
  const end = performance.now() + seconds * 1000;
  for (let round = 0; round < MIN_ROUNDS || performance.now() < end; round++) {
    // In a fixed order, garbage collections would fall on the same jobs in every round.
    const turns = [...estimates].map((entry) => ({ entry, place: Math.random() }));
    for (const {
      entry: [job, estimate],
    } of turns.sort((a, b) => a.place - b.place)) {
      // Brings back the data that the other jobs pushed out of the cache.
      if (estimate < LONG_JOB_MS) await job();
      const each = await timeRuns(job, Math.ceil(SLICE_MS / (best.get(job) ?? estimate)));
      best.set(job, Math.min(each, best.get(job) ?? Infinity));
    }
  }
  return (job) => {
    const milliseconds = best.get(job);
    if (milliseconds === undefined) throw new Error('this job was not in the race');
    return milliseconds * 1000;
  };
}

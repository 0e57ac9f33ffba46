import type { Platform, Report } from './platform.ts';

/**
 * The measurements that a host runs, each in a process or page of its own. Each takes the platform,
 * plain data and maybe a `Report`, and is imported only when it is called.
 */
const CALLS = {
  describeBuild: async () => (await import('./peak-rate.ts')).describeBuild,
  measureFamily: async () => (await import('./measure.ts')).measureFamily,
  measureThreads: async () => (await import('./threads/measure.ts')).measureThreads,
  firstResult: async () => (await import('./first-result.ts')).firstResult,
  weightBytes: async () => (await import('./peers/weight-bytes.ts')).weightBytes,
  raceOperator: async () => (await import('./sweep/measure.ts')).raceOperator,
  checkModel: async () => (await import('./models/measure.ts')).checkModel,
  raceModel: async () => (await import('./models/measure.ts')).raceModel,
  modelStart: async () => (await import('./models/first-result.ts')).modelStart,
  compareLayers: async () => (await import('./baseline/measure.ts')).compareLayers,
  compareModel: async () => (await import('./baseline/measure.ts')).compareModel,
  measureRewrites: async () => (await import('./rewrites/measure.ts')).measureRewrites,
};

export type Calls = { [Name in keyof typeof CALLS]: Awaited<ReturnType<(typeof CALLS)[Name]>> };

export interface Request {
  name: keyof Calls;
  given: unknown;
}

/** An error does not survive the way out of a page. */
export type Outcome = { result: unknown } | { failure: string };

/** What a process or a worker sends: any number of reports, and then the outcome. */
export type Message = { reported: unknown } | Outcome;

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

export async function perform(
  platform: Platform,
  { name, given }: Request,
  report: Report<unknown>,
): Promise<Outcome> {
  try {
    const call = await CALLS[name]();
    return { result: await call(platform, given as never, report) };
  } catch (error) {
    return { failure: messageOf(error) };
  }
}

/** Runs a call where no engine has run before. One that has run other operators can stay slower. */
export type CallAfresh = <Name extends keyof Calls>(
  name: Name,
  given: Parameters<Calls[Name]>[1],
  report?: Parameters<Calls[Name]>[2],
) => Promise<Awaited<ReturnType<Calls[Name]>>>;

/** `send` has the request performed somewhere else. */
export const callThrough =
  (send: (request: Request, report: Report<unknown>) => Promise<Outcome>): CallAfresh =>
  async (name, given, report): Promise<never> => {
    const outcome = await send({ name, given }, report as Report<unknown>);
    if ('failure' in outcome) throw new Error(outcome.failure);
    return outcome.result as never;
  };

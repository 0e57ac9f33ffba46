import type { load } from 'lanewise';
import { hasFilter, type Op } from './layer.ts';
import type { Mode } from './modes.ts';
import type { Floats, Problem } from './problem.ts';
import type { Job } from './timing.ts';

export type Lanewise = Awaited<ReturnType<typeof load>>;
type Plan = ReturnType<Lanewise['compile']>;

/** The operators that the benchmark runs on lanewise. */
export const BENCHED_OPS: readonly Op[] = ['dwconv', 'maxpool', 'conv', 'avgpool'];

/** A layer set up inside lanewise. */
export interface Entry {
  job: Job;
  result: () => Floats;
  dispose: () => void;
}

/** The layer as a function of its input, on an instance or on a plan's builder. */
function operator<T>(host: object, problem: Problem, { layout, algorithm }: Mode): (x: T) => T {
  const { layer, filter, bias } = problem;
  const { op, k, s, d, groups, padding } = layer;
  const common = { layout, strides: s, dilations: d, padding };
  const rest = hasFilter(layer)
    ? [
        layout === 'nhwc' ? filter.hwio : filter.oihw,
        {
          ...common,
          bias,
          activation: 'relu6',
          ...(op === 'conv' && { groups, algorithm }),
          ...(op === 'conv' && { filterLayout: layout === 'nhwc' ? 'hwio' : 'oihw' }),
        },
      ]
    : [{ ...common, window: k }];
  const operators = host as Record<Op, (x: T, ...rest: object[]) => T>;
  return (x) => operators[op](x, ...rest);
}

export function compile(lw: Lanewise, problem: Problem, mode: Mode): Plan {
  return lw.compile((g) => {
    const x = g.input(problem.input[mode.layout].shape, { layout: mode.layout });
    return operator<typeof x>(g, problem, mode)(x);
  });
}

export function enter(lw: Lanewise, problem: Problem, mode: Mode): Entry {
  const x = problem.input[mode.layout];
  if (mode.form === 'one-call') {
    const apply = operator<typeof x>(lw, problem, mode);
    const result = (): Floats => apply(x).data;
    return { job: result, result, dispose: () => undefined };
  }
  const plan = compile(lw, problem, mode);
  const dispose = (): void => plan.dispose();
  if (mode.form === 'run') {
    const result = (): Floats => plan.run(x.data)[0].data as Floats;
    return { job: result, result, dispose };
  }
  plan.inputs[0].write(x.data);
  return {
    job: () => plan.invoke(),
    result() {
      plan.invoke();
      return plan.outputs[0].read() as Floats;
    },
    dispose,
  };
}

import type { load, Plan } from 'lanewise';
import { hasFilter, type Op } from './layer.ts';
import type { Mode } from './modes.ts';
import type { Floats, Problem } from './problem.ts';
import type { Job } from './timing.ts';

export type Lanewise = Awaited<ReturnType<typeof load>>;

/** A layer set up inside lanewise. */
export interface Entry {
  job: Job;
  result: () => Floats;
  dispose: () => void;
}

/** The layer as a function of its input, on an instance or on a plan's builder. */
function operator<T>(host: object, problem: Problem, { layout, algorithm }: Mode): (x: T) => T {
  const { layer, filter, bias } = problem;
  const { op, k, kh, s, d, groups, padding } = layer;
  const common = { layout, strides: s, dilations: d, padding };
  const rest = hasFilter(layer)
    ? [
        layout === 'nhwc' ? filter.hwio : filter.oihw,
        {
          ...common,
          bias,
          activation: 'relu6',
          filterLayout: layout === 'nhwc' ? 'hwio' : 'oihw',
          ...(op === 'conv' && { groups, algorithm }),
        },
      ]
    : [{ ...common, window: [kh, k] }];
  const operators = host as Record<Op, (x: T, ...rest: object[]) => T>;
  return (x) => operators[op](x, ...rest);
}

export function compile(lw: Lanewise, problem: Problem, mode: Mode): Plan {
  return lw.compile((g) => {
    const { layout, isHalf } = mode;
    const x = g.input(problem.input[layout].shape, {
      layout,
      dtype: isHalf ? 'float16' : 'float32',
    });
    return operator<typeof x>(g, problem, mode)(x);
  });
}

export function enter(lw: Lanewise, problem: Problem, mode: Mode): Entry {
  const { data, shape } = problem.input[mode.layout];
  const x = { data: mode.isHalf ? new Float16Array(data) : data, shape };
  if (mode.form === 'one-call') {
    const apply = operator<typeof x>(lw, problem, mode);
    const job = () => apply(x).data;
    return { job, result: () => new Float32Array(job()), dispose: () => undefined };
  }
  const plan = compile(lw, problem, mode);
  plan.inputs[0].write(x.data);
  const job = mode.form === 'run' ? () => plan.run(x.data) : () => plan.invoke();
  return {
    job,
    result() {
      job();
      return new Float32Array(plan.outputs[0].read());
    },
    dispose: () => plan.dispose(),
  };
}

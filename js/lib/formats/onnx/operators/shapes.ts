/** Operators that read shapes, change only shapes, or make a tensor from one. */
import { axisOf } from '../../../plans/shapes.ts';
import { countOf, formatShape } from '../../../tensors.ts';
import type { Operator, Operators } from '../node.ts';

const reshape: Operator = (node) => {
  const allowsZero = node.flag('allowzero');
  return (call) => {
    const x = call.value(0);
    const sizes = call.numbers(1);
    const copied = (size: number, axis: number) => (size === 0 ? (x.shape.at(axis) ?? NaN) : size);
    return call.reshape(x, allowsZero ? sizes : sizes.map(copied));
  };
};

const flatten: Operator = (node) => {
  const given = node.int('axis', 1);
  return (call) => {
    const x = call.value(0);
    const axis = given === x.shape.length ? given : axisOf(given, x.shape.length);
    return call.reshape(x, [countOf(x.shape.slice(0, axis)), countOf(x.shape.slice(axis))]);
  };
};

const squeeze: Operator = (node) => {
  const axesOf = node.listOrInput('axes', 1);
  return (call) => {
    const x = call.value(0);
    const axes = axesOf(call)?.map((axis) => axisOf(axis, x.shape.length)) ?? [];
    const wide = axes.find((axis) => x.shape[axis] !== 1);
    if (wide !== undefined) {
      throw new RangeError(`axis ${wide} of shape ${formatShape(x.shape)} cannot be squeezed`);
    }
    const stays = (size: number, axis: number) => (axes.length ? !axes.includes(axis) : size !== 1);
    return call.reshape(x, x.shape.filter(stays));
  };
};

const unsqueeze: Operator = (node) => {
  const axesOf = node.listOrInput('axes', 1);
  return (call) => {
    const x = call.value(0);
    const given = axesOf(call) ?? call.numbers(1);
    const rank = x.shape.length + given.length;
    const axes = new Set(given.map((axis) => axisOf(axis, rank)));
    if (axes.size < given.length) throw new RangeError('an axis is named twice');
    let next = 0;
    const sizeAt = (_: unknown, axis: number) => (axes.has(axis) ? 1 : x.shape[next++]);
    return call.reshape(x, Array.from({ length: rank }, sizeAt));
  };
};

const range: Operator = (node) => {
  node.ignore('stash_type');
  return (call) => {
    const [start, limit, step] = [call.number(0), call.number(1), call.number(2)];
    if (step === 0) throw new RangeError('delta must not be 0');
    const count = Math.max(Math.ceil((limit - start) / step), 0);
    const scalars = [0, 2].map((position) => call.reshape(call.constant(position), []));
    return call.apply('range', scalars, { count });
  };
};

export const SHAPES: Operators = {
  Reshape: reshape,
  Flatten: flatten,
  Squeeze: squeeze,
  Unsqueeze: unsqueeze,
  Range: range,
  Shape(node) {
    const [start, end] = [node.int('start', 0), node.int('end', Infinity)];
    return (call) => call.graph.numbers(call.unwidened(0).shape.slice(start, end), 'int64');
  },
  Size: () => (call) => call.graph.scalar(countOf(call.unwidened(0).shape), 'int64'),
  /** Its attribute `value` has been made a second input. */
  ConstantOfShape: () => (call) => {
    const value = call.has(1) ? call.reshape(call.value(1), []) : 0;
    return call.apply('expand', [value], { shape: call.numbers(0) });
  },
};

const { isArray } = Array;
const { ceil, floor, max } = Math;

export const pair = (value) => (isArray(value) ? value : [value, value]);

/** The shape that puts `size`'s named axes in an order such as 'nhwc' or 'oihw'. */
export const shapeIn = (order, size) => [...order].map((axis) => size[axis]);

/** Each named axis's size, and the distance between neighbours along it. */
export function axesOf(shape, order) {
  const size = {};
  const step = {};
  for (let i = shape.length - 1, distance = 1; i >= 0; distance *= shape[i--]) {
    size[order[i]] = shape[i];
    step[order[i]] = distance;
  }
  return { size, step };
}

export const defaultFilterLayout = (layout) => (layout === 'nchw' ? 'oihw' : 'hwio');

function paddingAlong(axis, padding, size, span, stride) {
  if (padding === 'valid') return [0, 0];
  if (padding === 'same' || padding === 'same-lower') {
    const total = max(0, (ceil(size / stride) - 1) * stride + span - size);
    const before = padding === 'same' ? floor(total / 2) : ceil(total / 2);
    return [before, total - before];
  }
  if (typeof padding === 'number' || isArray(padding)) return pair(pair(padding)[axis]);
  return axis === 0 ? [padding.top, padding.bottom] : [padding.left, padding.right];
}

/** How a window slides down and across an image. `count` is below 1 where it does not fit. */
export function slides(size, kernel, options) {
  return [size.h, size.w].map((cells, axis) => {
    const taps = pair(kernel)[axis];
    const stride = pair(options.strides ?? options.window ?? 1)[axis];
    const dilation = pair(options.dilations ?? 1)[axis];
    const span = (taps - 1) * dilation + 1;
    const [before, after] = paddingAlong(axis, options.padding ?? 0, cells, span, stride);
    const travel = before + cells + after - span;
    let count = floor(travel / stride) + 1;
    if (options.ceil && travel % stride > 0 && count * stride < before + cells) count++;
    return { cells, taps, stride, dilation, span, before, after, count };
  });
}

/** For each output along one axis: the taps that land on the image, and the cells they land on. */
export function windowsAlong({ cells, taps, stride, dilation, before, after, count }) {
  const windows = [];
  for (let output = 0; output < count; output++) {
    const window = { taps: [], cells: [], paddedLength: 0 };
    for (let tap = 0; tap < taps; tap++) {
      const cell = output * stride + tap * dilation - before;
      if (cell < cells + after) window.paddedLength++;
      if (cell < 0 || cell >= cells) continue;
      window.taps.push(tap);
      window.cells.push(cell);
    }
    windows.push(window);
  }
  return windows;
}

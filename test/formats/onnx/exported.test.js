// Files from real exporters. exported/make.py wrote them.
import { readdirSync, readFileSync } from 'node:fs';
import { inProject } from '../../../js/scripts/paths.js';
import { toHalves } from '../../operators/network/half-bits.js';
import { useEveryBuild } from '../../support/builds.js';
import { longs, noise } from './files.js';
import { assertMatchesPeer } from './peer.js';

const FOLDER = inProject('test/formats/onnx/exported');
const read = (name) => new Uint8Array(readFileSync(`${FOLDER}/${name}`));
const instances = useEveryBuild();

const images = [noise([1, 3, 12, 16]), noise([2, 3, 9, 21])];
const texts = [longs([3, 19, 7, 0, 0, 1, 2, 3, 4, 5], [2, 5]), longs([4, 11, 6], [1, 3])];
const DATA = 'segmenter-dynamo.onnx.data';

/** Each file's inputs for two runs, and its options. */
const RUNS = {
  'segmenter-script.onnx': [images],
  'segmenter-dynamo.onnx': [images, { externalData: { [DATA]: read(DATA) } }],
  // The result is rounded to halves, and the peer also rounds on the way.
  'segmenter-float16.onnx': [images.map(toHalves), { tolerance: { relative: 2e-3, absolute: 0 } }],
  'encoder-functions.onnx': [texts],
  'encoder-dynamo.onnx': [texts],
  'listener-script.onnx': [[noise([1, 64]), noise([1, 101])]],
  'detector-script.onnx': [[noise([30, 5]), noise([30, 5], 0.5), noise([4, 5], -2)]],
  'classifier-keras.onnx': [[noise([1, 10, 13, 3]), noise([3, 7, 8, 3])]],
};

test.each(readdirSync(FOLDER).filter((name) => name.endsWith('.onnx')))('%s', (name) => {
  const [inputs, options] = RUNS[name];
  const feeds = inputs.map((x) => ({ x }));
  return assertMatchesPeer(instances, read(name), feeds, options);
});

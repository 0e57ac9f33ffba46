import { compileTflite } from 'lanewise/tflite';
import { tfliteFile } from '../../../bench/peers/tflite-file.js';
import { expectBadArgument, refusalOf, withFreshInstance } from '../../support/instance.js';
import { graphOf, input, op, scalar } from './graphs.js';
import { zipOf } from './zip.js';

let lw;
withFreshInstance((instance) => (lw = instance));

const timesBy = (factor) => tfliteFile(graphOf(op('MUL', [input(1), scalar(factor)], [1], [])));

const MEMBERS = {
  'two.tflite': timesBy(2),
  'geometry.binarypb': Buffer.from('not a model'),
  'inner.task': zipOf({ 'two.tflite': timesBy(-2), 'größe.tflite': timesBy(5) }),
  'three.tflite': timesBy(3),
};
const FACTORS = {
  'two.tflite': 2,
  'inner.task/two.tflite': -2,
  'inner.task/größe.tflite': 5,
  'three.tflite': 3,
};
const LIST = `one of '${Object.keys(FACTORS).join("', '")}'`;
const padded = (zip) => Buffer.concat([Buffer.alloc(2), zip]);
const refusal = (file, member) => refusalOf(lw, () => compileTflite(lw, file, { member }));

test.each([
  ['a plain archive', zipOf(MEMBERS)],
  ['one that is aligned as MediaPipe does it', padded(zipOf(MEMBERS, { before: 2 }))],
  ['one whose offsets leave that padding out', padded(zipOf(MEMBERS))],
  ['one with extra fields and a comment', zipOf(MEMBERS, { extra: 7, comment: 'models' })],
])('each member is found in %s', (_, file) => {
  for (const [member, factor] of Object.entries(FACTORS)) {
    const [{ data }] = compileTflite(lw, file, { member }).run(Float32Array.of(1));
    expect([member, ...data]).toEqual([member, factor]);
  }
});

test('a model whose metadata are in an archive at its end is no bundle', () => {
  const file = Buffer.concat([timesBy(7), zipOf({ 'labels.txt': Buffer.from('cat') })]);
  expect([...compileTflite(lw, file).run(Float32Array.of(1))[0].data]).toEqual([7]);
});

test.each([
  ['invalid-model', `set the option member to ${LIST}`, zipOf(MEMBERS)],
  ['invalid-model', 'no .tflite file in it', zipOf({ 'config.json': Buffer.from('{}') })],
  [
    'unsupported-model',
    "compressed zip archive; unzip it and pass 'two",
    zipOf(MEMBERS, { method: 8 }),
  ],
])('a bundle is refused as %s: %s', (code, message, file) =>
  expect(refusal(file)).toMatchObject({ code, message: expect.stringContaining(message) }),
);

test.each([
  [new RegExp(`${LIST}, not 'four`), zipOf(MEMBERS), 'four.tflite'],
  [/member must be a string/, zipOf(MEMBERS), 0],
  [/member must be left out/, timesBy(2), 'two.tflite'],
])('a bad member is named: %s', (message, file, member) =>
  expectBadArgument(refusal(file, member), message),
);

test('a bundle cut short anywhere is refused, and not taken for the bundle inside it', () => {
  const file = zipOf(MEMBERS);
  for (let length = 4; length < file.length; length++) {
    expect(refusal(file.subarray(0, length), 'two.tflite').message).toMatch(/is truncated/);
  }
});

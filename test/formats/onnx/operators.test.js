import { useEveryBuild } from '../../support/builds.js';
import { onnxFile } from './files.js';
import { assertMatchesPeer } from './peer.js';
import { SAMPLES } from './samples.js';

const instances = useEveryBuild();

test.each(SAMPLES.map((sample) => [sample.name, sample]))('%s', (_, sample) =>
  assertMatchesPeer(instances, onnxFile(sample), [sample.inputs]),
);

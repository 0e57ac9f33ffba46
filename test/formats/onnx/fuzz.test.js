import { testFuzzer } from '../fuzzing.js';

testFuzzer('test/formats/onnx/fuzz.js', 20000);

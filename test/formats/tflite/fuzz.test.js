import { testFuzzer } from '../fuzzing.js';

testFuzzer('test/formats/tflite/fuzz.js', 20000);

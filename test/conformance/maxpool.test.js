import { describeConformance } from './suite.js';

describeConformance('maxpool');

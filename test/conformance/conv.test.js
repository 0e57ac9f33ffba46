import { describeConformance } from './suite.js';

describeConformance('conv');

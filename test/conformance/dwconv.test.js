import { describeConformance } from './suite.js';

describeConformance('dwconv');

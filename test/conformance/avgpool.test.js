import { describeConformance } from './suite.js';

describeConformance('avgpool');

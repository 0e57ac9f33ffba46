/** @jest-environment ./test/support/environment.js */
import { describeConformance } from './suite.js';

describeConformance('conv');

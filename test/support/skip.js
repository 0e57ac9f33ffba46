import { describe, test } from '@jest/globals';

/**
 * Declares a suite that needs a tool or an engine feature. Without it the suite is skipped by name,
 * and under CI=true it fails.
 */
export function describeNeeding(requirement, available, name, body) {
  const message = `"${name}" needs ${requirement}`;
  if (available) {
    describe(name, body);
  } else if (process.env.CI === 'true') {
    test(name, () => {
      throw new Error(`${message}, and CI=true allows no skips`);
    });
  } else {
    process.stderr.write(`Skipped: ${message}\n`);
    test.skip(message, () => {});
  }
}

#!/usr/bin/env bash
# Installs the last commit into a fresh app by its git URL, and runs it. npm fetches every
# dependency and compiles every build again for this, which is why `npm test` leaves it out.
set -euo pipefail
repository=$(cd "$(dirname "$0")/../.." && node -p 'url.pathToFileURL(".").href')
app=$(mktemp -d)
trap 'rm -rf "$app"' EXIT
cd "$app"

echo '{}' >package.json
# Every step is the user's, but the compiler does not optimise, which is most of the build's time.
EMCC_CFLAGS=-O0 npm install --prefer-offline --no-audit --no-fund "git+$repository"
node --input-type=module <<'PROGRAM'
import assert from 'node:assert/strict';
import { load } from 'lanewise';
const lw = await load();
const x = { data: Float32Array.of(1, 4, 3, 2), shape: [1, 2, 2, 1] };
assert.deepEqual([...lw.maxpool(x, { window: 2 }).data], [4]);
console.log(`installed from git, and ran the ${lw.build} build`);
PROGRAM

import { expect, test } from 'vitest';
import { programsBehindScripts } from '../../../machines/round/package-scripts.ts';

const scripts = {
  pretest: './tools/prepare.sh',
  test: 'eslint src/index.js && npm run -s unit',
  unit: 'node --no-warnings tools/run.js src/index.js; npm test',
  start: 'node src/server.js',
};

test('the programs that a test script runs are found, and the source that it only reads is not', () => {
  expect(programsBehindScripts(['pnpm test'], scripts)).toEqual(['./tools/prepare.sh', 'tools/run.js']);
  expect(programsBehindScripts(['node --test'], scripts)).toEqual([]);
});

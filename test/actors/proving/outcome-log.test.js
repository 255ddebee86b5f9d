import { expect, test } from 'vitest';
import { SETUP_FAILED } from '../../../actors/ports/worker.ts';
import { createOutcomeLog } from '../../../actors/proving/outcome-log.ts';

test('a failed setup is no outcome, so a green run after it is not flaky', () => {
  const files = new Map();
  const log = createOutcomeLog({ read: (key) => files.get(key), write: (key, text) => files.set(key, text) }, 'id');
  const check = { command: 'make test', holdouts: [] };
  log.add('tree', check, 'first', { status: 'BUILD_FAIL', reason: SETUP_FAILED, tally: null, exitCode: null });
  log.add('tree', check, 'second', { status: 'GREEN', reason: '', tally: { passed: 1, total: 1 }, exitCode: 0 });

  expect(log.of('tree', check).runs).toMatchObject([{ key: 'second', isGreen: true }]);
});

import { expect, test } from 'vitest';
import { runHeld } from '../../../actors/proving/held-runs.ts';
import { failingAdditions } from '../../../machines/round/held-tests.ts';

test.each([
  ['t::colour[gren]', ['t::colour[green]'], [], 'GREEN'],
  ['TestColour > gren', ['TestColour > green'], [], 'GREEN'],
  ['waits 30 seconds', ['waits 60 seconds'], [], 'GREEN'],
  ['t::colour[gren]', ['t::size[big]'], [], 'WRONG_TOTAL'],
  ['t::colour[gren]', ['t::size[big]'], ['t::colour[green]'], 'WRONG_TOTAL'],
  ['t::colour', ['t::size'], [], 'WRONG_TOTAL'],
])('a held test %s that gives way to %j passing and %j failing is %s', async (name, passed, failed, status) => {
  const held = { passing: [name], blocked: [], failing: [], count: 1 };
  const tally = { passed: passed.length, total: passed.length + failed.length, metric: null, format: 'pytest' };
  const runChecks = async () => ({ status: 'RED', exitCode: 1, tally, names: { passed, failed } });
  const run = await runHeld(runChecks, {}, { command: 'pytest', held, expect: { atLeast: 1, names: held.passing } });

  // A rebase binds its gate to these names.
  expect([run.status, run.names.passed]).toEqual([status, passed]);
});

test.each([
  ['one that it adds', ['added'], [], ['added']],
  ['one that was flaky at the base', ['flaky'], [], []],
  ['one with a random name', ['db 71'], ['db 35'], []],
])('a candidate that adds tests answers for the right failures: %s', (_, own, stood, blamed) => {
  const runOf = (excused) => ({ names: { passed: [], failed: [], excused } });

  expect(failingAdditions({ failing: ['flaky'] }, runOf(own), runOf(stood))).toEqual(blamed);
});

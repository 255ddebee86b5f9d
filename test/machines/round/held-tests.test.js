import { expect, test } from 'vitest';
import { heldReading } from '../../../machines/round/held-tests.ts';
import { judgeReading } from '../../../machines/round/verdict.ts';

test.each([
  ['t::colour[gren]', ['t::colour[green]'], [], 'GREEN'],
  ['TestColour > gren', ['TestColour > green'], [], 'GREEN'],
  ['waits 30 seconds', ['waits 60 seconds'], [], 'GREEN'],
  ['t::colour[gren]', ['t::size[big]'], [], 'WRONG_TOTAL'],
  ['t::colour[gren]', ['t::size[big]'], ['t::colour[green]'], 'WRONG_TOTAL'],
  ['t::colour', ['t::size'], [], 'WRONG_TOTAL'],
])('a held test %s that gives way to %j passing and %j failing is %s', (name, passed, failed, status) => {
  const held = { passing: [name], blocked: [], failing: [], count: 1 };
  const tally = { passed: passed.length, total: passed.length + failed.length, metric: null, format: 'pytest' };
  const reading = heldReading(held, { status: 'RED', exitCode: 1, tally, names: { passed, failed } });

  expect(judgeReading(reading, { atLeast: 1, names: held.passing }).status).toBe(status);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { destinationsOf, entryOf, isAmong, servicesIn } from '../../../machines/commander/destinations.ts';
import { sandboxSchema } from '../../../machines/commander/plan.ts';

test.each([
  ['api.example.com', ['api.example.com:80', 'api.example.com:443']],
  ['API.Example.com.:8443', ['api.example.com:8443']],
  ['*.example.com:443', ['*.example.com:443']],
  ['localhost:5432', ['localhost:5432']],
  ['127.0.0.1:5432', ['localhost:5432']],
  ['[::1]:5432', ['localhost:5432']],
  ['[fd00::1]:5432', ['[fd00::1]:5432']],
])('%s names %j', (entry, named) => {
  expect(destinationsOf(entry).map(entryOf)).toEqual(named);
});

test.each([
  'localhost',
  '127.0.0.1',
  'https://example.com',
  'example.com/v1',
  'db:0',
  'db:70000',
  '*',
  'a b',
  'a.*.com',
])('a plan that lists %s is told what an entry looks like', (entry) => {
  expect(sandboxSchema.safeParse({ network: [entry] }).error.message).toContain('localhost:PORT');
});

test('only this machine has services that test runs take turns on', () => {
  expect(servicesIn(['open', 'localhost:6379', 'db.example.com:5432', '127.0.0.1:3306', '[::1]:6379'])).toEqual([
    3306, 6379,
  ]);
});

const label = fc.stringMatching(/^[a-z][a-z0-9]{0,5}$/);
const host = fc.array(label, { minLength: 2, maxLength: 4 }).map((labels) => labels.join('.'));
const port = fc.integer({ min: 1, max: 65_534 });

test('an entry lets through what it names, and nothing that only looks like it', () => {
  const holds = fc.property(host, port, label, (host, port, other) => {
    const [exact, wild] = [`${host}:${port}`, `*.${host}:${port}`].map(destinationsOf);
    expect([isAmong(exact, { host, port }), isAmong(wild, { host: `${other}.${host}`, port })]).toEqual([true, true]);
    for (const listed of [exact, wild]) {
      expect(isAmong(listed, { host: `${other}${host}`, port })).toBe(false);
      expect(isAmong(listed, { host: `${other}.${host}.elsewhere`, port })).toBe(false);
      expect(isAmong(listed, { host, port: port + 1 })).toBe(false);
    }
  });
  fc.assert(holds, { seed: 12 });
});

test('whatever is accepted reads back as itself', () => {
  const entry = fc.stringOf(fc.constantFrom(...'aF1.:*[]-'), { maxLength: 9 });
  const holds = fc.property(entry, (text) => {
    for (const destination of destinationsOf(text)) expect(destinationsOf(entryOf(destination))).toEqual([destination]);
  });
  fc.assert(holds, { seed: 12, numRuns: 5000 });
});

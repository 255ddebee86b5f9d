import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { and, createMachine, not, or } from 'xstate';
import { chartOf } from '../../../adapters/diagrams/chart.ts';
import { mermaidOf } from '../../../adapters/diagrams/mermaid.ts';
import * as library from '../../../index.ts';
import { runCommand } from '../../support/campaigns.js';
import { projectRoot, scratchFolder } from '../../support/scratch.js';

const checkedIn = join(projectRoot, 'docs/diagrams');
const filesIn = (folder) => readdirSync(folder).map((file) => [file, readFileSync(join(folder, file), 'utf8')]);
const diagram = (root, ...args) => runCommand({ root, repo: root }, ['diagram', ...args]);

test('the diagrams in docs/ are those that the command draws; if not, run "npm run diagrams"', async () => {
  const out = scratchFolder();
  const runs = await Promise.all(['mermaid', 'svg'].map((format) => diagram(out, '--format', format, '--out', out)));
  expect(runs.map(({ code }) => code)).toEqual([0, 0]);
  expect(filesIn(checkedIn)).toEqual(filesIn(out));
});

test.each(['mmd', 'svg'])('every exported machine has a .%s file with each of its guards and effects', (extension) => {
  const machines = Object.entries(library).filter(([name]) => name.endsWith('Machine'));
  expect(machines).toHaveLength(7);
  for (const [, { id, implementations, root }] of machines) {
    const text = readFileSync(join(checkedIn, `${id}.${extension}`), 'utf8');
    const invoked = (node) => [...node.invoke.map(({ src }) => src), ...Object.values(node.states).flatMap(invoked)];
    for (const name of [...Object.keys(implementations.guards), ...invoked(root)]) expect(text, id).toContain(name);
  }
});

test('combined guards, parameters and the order of alternatives are spelled out', () => {
  const guard = and([{ type: 'hasGrant', params: 'push' }, or(['isLate', not('isGreen')])]);
  const machine = createMachine({
    id: 'm',
    initial: 'a',
    states: { a: { always: [{ guard, target: 'b' }, 'c'] }, b: {}, c: {} },
  });
  const text = mermaidOf(chartOf(machine));
  expect(text).toContain('m_a --> m_b : always 1. [hasGrant(push) and (isLate or not isGreen)]');
  expect(text).toContain('m_a --> m_c : always 2. [else]');
});

test('an unknown format and a folder that cannot be written are refused by name', async () => {
  await expect(library.drawDiagrams('png')).rejects.toMatchObject({ code: 'BAD_INPUT' });
  const root = scratchFolder();
  writeFileSync(join(root, 'taken'), '');
  expect(await diagram(root, '--out', 'taken')).toMatchObject({ code: 2, stderr: expect.stringContaining('--out') });
});

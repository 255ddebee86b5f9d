import { expect, test } from 'vitest';
import { readPlanFile } from '../../../index.ts';
import { createArena, loggedCalls, runCommand } from '../../support/campaigns.js';
import { writeFiles } from '../../support/scratch.js';
import { deriving, jsonLines, MISSION } from './operating.js';

const OPTIONS = [...MISSION.slice(1), '--json'];

test('a piped mission is the same mission however it was saved, and unchanged work is not planned twice', async () => {
  const arena = createArena();
  writeFiles(arena.repo, { 'draft.txt': '' });
  const flags = [...OPTIONS, '--with-changes'];
  const planned = await runCommand(arena, ['plan', ...flags], deriving(), '\ufeffMultiply.\r\n$(date) Fixes #12\r\n');
  const run = await runCommand(arena, ['run', '-', ...flags], deriving(), 'Multiply.\n$(date) Fixes #12');

  const { planFile, next } = jsonLines(planned).at(-1);
  expect([planned.code, readPlanFile(planFile).mission]).toEqual([0, 'Multiply.\n$(date) Fixes #12']);
  expect(next[0]).toContain('--with-changes');
  expect([run.code, loggedCalls(arena).filter(({ ask }) => ask === 'plan').length]).toEqual([3, 1]);
});

test.each([
  ['empty', ['run', '-'], ' \n', /Standard input is empty/],
  ['not given', ['plan'], '', /Give a mission/],
  ['too long', ['run'], 'x'.repeat(2_000_000), /larger than the limit/],
  ['not text', ['plan', '-'], Buffer.from([97, 255]), /not UTF-8/],
])('a mission that is %s is refused', async (_, args, input, message) => {
  const { code, stderr } = await runCommand(createArena(), [...args, ...OPTIONS], {}, input);
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { phaseOf, SOLVE } from '../../support/arithmetic.js';
import { runCommand } from '../../support/campaigns.js';
import { campaignBin } from '../../support/scratch.js';

export const MISSION = ['Multiply.', '--gate', 'sh test/check.sh keep', '--no-sandbox'];

const DERIVED = {
  name: 'sums',
  deliverables: ['doubling'],
  phases: [
    phaseOf('double', ['direct'], {
      needs: [],
      covers: ['doubling'],
      protects: [],
      expect: 3,
      harness: [],
      refactor: false,
    }),
  ],
};

/** The stand-in derives a plan, and otherwise does this. */
export const deriving = (work = SOLVE) => ({
  STAND_IN_WORK: `[ $ask != plan ] || answer='${JSON.stringify(DERIVED)}'\n${work}`,
});

export const jsonLines = ({ stdout }) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

export const statusOf = async (arena, ...args) =>
  JSON.parse((await runCommand(arena, ['status', '--json', ...args])).stdout);

/** A `campaign` for a shell to find. Returns the PATH that has it. */
export function installCommand({ root }) {
  writeFileSync(join(root, 'campaign'), `#!/bin/sh\nexec '${process.execPath}' '${campaignBin}' "$@"\n`, {
    mode: 0o755,
  });
  return `${root}:${process.env.PATH}`;
}

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ARITHMETIC, phaseOf, planOf, solution } from '../support/arithmetic.js';
import { runScripted } from '../support/campaigns.js';
import { FEATURES } from '../support/repository-features.js';
import { createRepository, git, scratchFolder, writeFiles } from '../support/scratch.js';

const NAMES = Object.keys(FEATURES);
const SEED = Number(process.env.PROPERTY_SEED ?? 7);
const SAMPLES = Number(process.env.PROPERTY_SAMPLES ?? 8);
const PHASES = ['double', 'triple'];

const sample = fc.record({ names: fc.subarray(NAMES, { minLength: 2 }), phases: fc.constantFrom(1, 2) });
const shell = (cwd, lines, PHASE = '') =>
  execFileSync(
    'bash',
    ['-o', 'pipefail', '-c', lines.map((line) => `(set -e; ${line}); [ $? = 0 ] || exit 1`).join('\n')],
    {
      cwd,
      env: { ...process.env, PHASE },
      stdio: 'pipe',
    },
  );

test.each([{ names: NAMES, phases: 2 }, ...fc.sample(sample, { seed: SEED, numRuns: SAMPLES })])(
  'each checkpoint passes its gate in a fresh clone, with a clean status: $names',
  async ({ names, phases }) => {
    const features = names.map((name) => FEATURES[name]);
    const all = (key) => features.flatMap((feature) => feature[key] ?? []);
    const [root, folder = '.'] = [scratchFolder(), ...all('folder')];
    const repo = createRepository({ 'README.md': 'Sums\n' }, join(root, 'repo'));
    for (const setting of all('config')) git(repo, 'config', ...setting.split(/=(.*)/, 2));
    writeFiles(join(repo, folder), ARITHMETIC);
    shell(join(repo, folder), [...all('prepare'), 'git add -A; git commit -qm Base', ...all('after')]);

    const gate = ['sh test/check.sh keep', ...all('gate')];
    const slips = features.filter(({ slip }) => slip);
    function script({ round, unit, phase, cwd }) {
      if (round !== 'generate' && round !== 'repair') return undefined;
      if (Number(unit) > slips.length + 1) return undefined;
      if (round === 'repair') shell(cwd, ['git reset -q --hard; git clean -qfd']);
      const careless = slips[Number(unit) - 1];
      writeFiles(join(cwd, folder), solution(phase));
      shell(
        join(cwd, folder),
        features.map((feature) => (feature === careless ? feature.slip : (feature.work ?? ':'))),
        phase,
      );
      return undefined;
    }
    const plan = planOf(
      PHASES.slice(0, phases).map((id) => phaseOf(id, ['direct'], { owns: ['src', 'test'] })),
      { gate: gate.join('\n'), include: all('include') },
    );
    const arena = { repo: join(repo, folder), state: join(root, 'state') };
    const { status, eventsOf } = await runScripted(arena, script, { plan });
    expect(status, JSON.stringify(eventsOf('round.ended')[0].ranking.slice(0, 3))).toBe('complete');

    for (const { id, fitness } of plan.phases) {
      const clone = join(root, id);
      git(root, 'clone', '-q', ...all('config').flatMap((setting) => ['-c', setting]), repo, clone);
      git(clone, 'checkout', '-q', `GOLD/${id}`);
      shell(join(clone, folder), [...all('inClone'), 'git ls-files -z | xargs -0 touch']);
      expect(git(clone, 'status', '--porcelain')).toBe('');
      expect(() => shell(join(clone, folder), [fitness, ...gate, ...all('holds')], id)).not.toThrow();
    }
  },
);

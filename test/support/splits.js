import { phaseOf, planOf } from './arithmetic.js';
import { createArena, startScripted } from './campaigns.js';

/** Runs a campaign that starts with a refactor, in which one unit writes `files`. It ends at the first repair. */
export async function split(base, files, { fitness, later, finalGate, refactor = true }) {
  const arena = createArena({ '.gitignore': '__pycache__\ntarget\nCargo.lock\n', ...base });
  const first = phaseOf('keep', ['direct'], { owns: ['src'], fitness, refactor });
  const second = phaseOf('double', ['direct'], later && { fitness: `${later} && sh test/check.sh double >/dev/null` });
  const work = { keep: files, double: { 'src/double.sh': 'echo $(($1 * 2))\n' } };
  const { run } = startScripted(
    arena,
    ({ round, phase, unit }) => (round === 'generate' ? { files: unit === '01' ? work[phase] : {} } : undefined),
    { plan: planOf([first, second], { finalGate }) },
  );
  const reasons = new Set();
  for await (const event of run.events) {
    for (const { reason } of event.ranking ?? [event]) reasons.add(reason);
    if (event.type === 'round.started' && event.kind === 'repair') await run.stop();
  }
  return { status: (await run.result).status, reasons: [...reasons].join('\n') };
}

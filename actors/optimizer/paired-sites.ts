import { join } from 'node:path';
import { BASELINE } from '../../machines/optimizer/comparison.ts';
import type { ScopeState } from '../../machines/optimizer/source.ts';
import type { CopiedTree } from '../ports/checkout.ts';
import { type Bench, runGuard, type Site } from './bench.ts';
import type { Ledger } from './ledger.ts';
import { moveScope } from './retention.ts';

interface Pairing {
  before: ScopeState;
  /** The state that the checkout is in. */
  after: ScopeState;
  copies: string;
  logs: string;
}

/** Both sides of a pair run in copies of the checkout, so that neither gains from its place. They are made on first use. */
export function pairedSites(ledger: Ledger, bench: Bench, pairing: Pairing): (subject: string) => Site {
  const { run, frozen } = ledger;
  let made: Promise<Record<'baseline' | 'candidate', CopiedTree>> | undefined;

  async function makeCopies(): NonNullable<typeof made> {
    const guardFolder = run.path(pairing.logs, 'baseline-guard');
    await bench.jobs.end(guardFolder);
    run.disk.remove(guardFolder);
    const copy = (name: string): Promise<CopiedTree> =>
      run.checkout.copy(frozen.root, join(pairing.copies, name), run.path());
    const [baseline, candidate] = [await copy('a'), await copy('b')];
    moveScope(ledger, pairing.after, pairing.before, baseline.cwd);
    // The guard may be what builds the program that the metric runs, and the copy still holds the candidate's build.
    await runGuard(bench, guardFolder, frozen.config.guard_cmd, async () => baseline);
    return { baseline, candidate };
  }

  return (subject) => async () => {
    made ??= makeCopies();
    return (await made)[subject === BASELINE ? 'baseline' : 'candidate'];
  };
}

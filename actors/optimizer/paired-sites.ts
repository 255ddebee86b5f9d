import { join } from 'node:path';
import { BASELINE } from '../../machines/optimizer/comparison.ts';
import type { ScopeState } from '../../machines/optimizer/source.ts';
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
  const [baseline, candidate] = [join(pairing.copies, 'a'), join(pairing.copies, 'b')];
  let made: Promise<void> | undefined;

  async function makeCopies(): Promise<void> {
    const guardFolder = run.path(pairing.logs, 'baseline-guard');
    await bench.jobs.end(guardFolder);
    run.disk.remove(guardFolder);
    for (const copy of [baseline, candidate]) await run.checkout.copy(frozen.root, copy, run.path());
    moveScope(ledger, pairing.after, pairing.before, baseline);
    // The guard may be what builds the program that the metric runs, and the copy still holds the candidate's build.
    await runGuard(bench, guardFolder, frozen.config.guard_cmd, async () => ({ cwd: baseline }));
  }

  return (subject) => async () => {
    made ??= makeCopies();
    await made;
    return { cwd: subject === BASELINE ? baseline : candidate };
  };
}

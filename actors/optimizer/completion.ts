import { refuse } from '../../machines/optimizer/refusal.ts';
import {
  attemptRow,
  type History,
  type MODES,
  type ResultFile,
  summaryRow,
  tableFault,
} from '../../machines/optimizer/results.ts';
import { declaredFleet } from '../agents/seated-models.ts';
import { createEvidence } from '../records/evidence.ts';
import { sha256, shortHash } from '../records/hash.ts';
import { assertSettled } from './attempt.ts';
import { comparisonPage, hypothesisPage } from './completion-pages.ts';
import { historyChart } from './history-chart.ts';
import type { Ledger } from './ledger.ts';
import { FLEET_FOLDER, FROZEN, RECORDS, RESULT } from './run-folder.ts';

export type LifecycleMode = (typeof MODES)[number];

/** Writes the closing documents of a settled campaign, and gives the path of its result file. */
export async function completeCampaign(ledger: Ledger, mode: LifecycleMode): Promise<string> {
  await assertSettled(ledger);
  const { frozen, records, run } = ledger;
  const history = historyOf(ledger);
  const fleet = declaredFleet(createEvidence(run.disk, run.path(FLEET_FOLDER)));
  const result = {
    metadata: { optimize_lifecycle: { schema_version: 1, mode, bindings: bindingsOf(ledger) } },
    results: records.length > 0 ? records.map(attemptRow) : [summaryRow(history)],
  };
  replaceKeepingEarlier(ledger, 'hypothesis.md', hypothesisPage(frozen.config, records));
  replaceKeepingEarlier(ledger, 'comparison.md', comparisonPage(frozen, history, fleet));
  replaceKeepingEarlier(ledger, 'history.svg', historyChart(frozen.config, history));
  replaceKeepingEarlier(ledger, RESULT, `${JSON.stringify(result, null, 2)}\n`);
  return run.path(RESULT);
}

/** Refuses a result that is not bound to this very history, or whose table differs from it in any cell. */
export async function admitResult(ledger: Ledger, { metadata, results }: ResultFile): Promise<void> {
  await assertSettled(ledger);
  const bindings = bindingsOf(ledger);
  const stale = ([FROZEN, RECORDS] as const).find(
    (name) => metadata.optimize_lifecycle.bindings[name] !== bindings[name],
  );
  const fault = stale
    ? `its binding of ${stale} is not that file's SHA-256, ${bindings[stale]}`
    : tableFault(results, historyOf(ledger));
  if (fault) refuse(`The result is not admitted: ${fault}. "campaign optimize complete" writes one that matches.`);
}

const historyOf = ({ frozen, checkpoint, records }: Ledger): History => ({
  baseline: frozen.baseline_metric,
  best: checkpoint.best,
  records,
});

function bindingsOf({ run }: Ledger): Record<typeof FROZEN | typeof RECORDS, string> {
  const bind = (name: string): string => sha256(run.disk.readBytes(run.path(name)) ?? '');
  return { [FROZEN]: bind(FROZEN), [RECORDS]: bind(RECORDS) };
}

/** The user may have written or annotated the file that is there. */
function replaceKeepingEarlier({ run: { disk, path } }: Ledger, name: string, text: string): void {
  const earlier = disk.readBytes(path(name));
  const earlierSha256 = earlier && sha256(earlier);
  if (earlierSha256 === sha256(text)) return;
  if (earlierSha256) disk.move(path(name), path('earlier', `${shortHash(earlierSha256)}-${name}`));
  disk.writeDurably(path(name), text);
}

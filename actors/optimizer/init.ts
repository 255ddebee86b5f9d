import { join } from 'node:path';
import { mean } from 'simple-statistics';
import { AGREEING_RUNS } from '../../machines/optimizer/comparison.ts';
import type { OptimizeConfig } from '../../machines/optimizer/config.ts';
import { type FrozenCampaign, firstCheckpoint, SCHEMA_VERSION } from '../../machines/optimizer/ledger.ts';
import { refuse } from '../../machines/optimizer/refusal.ts';
import { digest, shortHash } from '../records/hash.ts';
import { type Bench, runGuard, takeSample } from './bench.ts';
import { type LedgerStatus, statusOf } from './ledger.ts';
import { inLogFolder } from './log-folder.ts';
import { FROZEN, LOCK, MANIFEST, MARKER, RECORDS, type RunFolder } from './run-folder.ts';
import { sealedText } from './seal.ts';
import { captureSource, type Source } from './source.ts';

const NOISY_BASELINE_RUNS = 5;

type Baseline = Pick<FrozenCampaign, 'baseline_metric' | 'baseline_samples' | 'noise'>;

interface Start {
  root: string;
  config: OptimizeConfig;
  /** The user's measurement, or the bench to take one on. */
  baseline: number | Bench;
}

export async function initCampaign(run: RunFolder, { root, config, baseline }: Start): Promise<LedgerStatus> {
  assertUnused(run);
  const source = await captureSource(run, root, config.scope_files);
  const lock = run.disk.lock(run.path(LOCK));
  try {
    assertUnused(run);
    lock.sign();
    const frozen: FrozenCampaign = {
      schema_version: SCHEMA_VERSION,
      root,
      config,
      config_sha256: digest(config),
      ...(typeof baseline === 'number'
        ? { baseline_metric: baseline, baseline_samples: [], noise: 'unknown' }
        : await measureBaseline(run, baseline, { root, config }, source)),
      surroundings: source.surroundings,
      scope: source.scope,
    };
    run.disk.writeDurably(run.path(MANIFEST), source.manifest);
    run.disk.append(run.path(RECORDS), '');
    run.disk.create(run.path(FROZEN), sealedText(frozen));
    return statusOf({ frozen, checkpoint: firstCheckpoint(frozen) });
  } finally {
    lock.release();
  }
}

function assertUnused({ disk, path }: RunFolder): void {
  // An init that was killed before its last write leaves exactly this.
  const isOwnEmptyLedger = disk.size(path(RECORDS)) === 0 && disk.exists(path(MANIFEST));
  const taken = [FROZEN, MARKER, ...(isOwnEmptyLedger ? [] : [RECORDS])].find((name) => disk.exists(path(name)));
  if (taken) refuse(`${path(taken)} already exists, and init overwrites nothing. Use "resume", or a new run folder.`);
}

function measureBaseline(
  run: RunFolder,
  bench: Bench,
  { root, config }: Omit<Start, 'baseline'>,
  source: Source,
): Promise<Baseline> {
  const folder = run.path('baseline', shortHash(digest([root, config, source])));
  const site = async (): Promise<{ cwd: string }> => ({ cwd: root });
  const decline = (cause: string): never => refuse(`The campaign was not initialised: ${cause}.`);
  return inLogFolder(bench, folder, async () => {
    const guardFailure = await runGuard(bench, join(folder, 'guard'), config.guard_cmd, site);
    if (guardFailure) decline(guardFailure);
    const values: number[] = [];
    const isExact = (): boolean => values.every((value) => value === values[0]);
    while (values.length < (isExact() ? AGREEING_RUNS : NOISY_BASELINE_RUNS)) {
      const sample = await takeSample(bench, join(folder, `metric-${values.length + 1}`), config.metric_cmd, site);
      values.push('value' in sample ? sample.value : decline(sample.failure));
    }
    if (digest(await captureSource(run, root, config.scope_files)) !== digest(source)) {
      decline('the source changed while it was measured. The commands must not write to tracked or scoped files');
    }
    return {
      baseline_metric: isExact() ? (values[0] as number) : mean(values),
      baseline_samples: values,
      noise: isExact() ? 'exact' : 'noisy',
    };
  });
}

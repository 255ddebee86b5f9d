import { isGreen } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import { type Behaviours, NO_BEHAVIOURS } from '../../machines/selection/disagreements.ts';
import {
  type Output,
  outputsIn,
  PROBE_LIMITS,
  probeScript,
  probesInTurn,
} from '../../machines/selection/probe-script.ts';
import type { EffectScope } from '../host/effects.ts';
import type { EvidenceFolder } from '../records/evidence.ts';
import type { Packet } from '../records/packet.ts';
import { checksKey } from './checker.ts';
import { reproducerCheck, trialOf } from './checks.ts';
import type { ProvingTools } from './tools.ts';

/** Of one `fitnessTimeout`: for all probes, for those that are run again, and for any one. */
const SHARES = { first: 0.6, again: 0.4, each: 0.1 } as const;

const probesKey = (round: string, unit: string): string => `${round}/probes_${unit}.json`;
const behavioursKey = (round: string): string => `${round}/behaviours.json`;

/** An answer counts whatever its probes are like, so those that cannot be used are only left out. */
export function keepProbes(evidence: EvidenceFolder, round: string, unit: string, answer: unknown): void {
  const { probes } = (answer ?? {}) as { probes?: unknown };
  const usable = (Array.isArray(probes) ? probes : [])
    .filter(
      (probe) =>
        typeof probe === 'string' && probe.trim() && probe.length <= PROBE_LIMITS.length && !probe.includes('\0'),
    )
    .slice(0, PROBE_LIMITS.perUnit);
  if (usable.length > 0) evidence.writeDurably(probesKey(round, unit), JSON.stringify(usable, null, 1));
}

export const behavioursIn = (evidence: EvidenceFolder, round = ''): Behaviours =>
  JSON.parse(evidence.read(behavioursKey(round)) ?? 'null') ?? NO_BEHAVIOURS;

/** Runs every unit's probes on each distinct green candidate. Those that tell them apart run twice, to see that they are stable. */
export async function probeCandidates(
  { evidence, checker }: Pick<ProvingTools, 'evidence' | 'checker'>,
  { contract, plan }: Pick<Packet, 'contract' | 'plan'>,
  round: string,
  ranking: UnitResult[],
  scope: EffectScope,
): Promise<Behaviours> {
  const trees = [...new Set(ranking.filter(isGreen).flatMap(({ candidate }) => candidate ?? []))];
  const units = ranking.map(({ unit }) => unit).sort();
  const given = probesInTurn(units.map((unit) => JSON.parse(evidence.read(probesKey(round, unit)) ?? '[]')));
  if (trees.length < 2 || given.length === 0) return NO_BEHAVIOURS;

  const { fitnessTimeout } = plan.limits;
  async function runOnEach(probes: string[], pass: 'first' | 'again'): Promise<Output[][]> {
    if (probes.length === 0) return [];
    const script = probeScript(probes, Math.ceil(fitnessTimeout * SHARES.each));
    const check = { ...reproducerCheck(plan, script), timeoutMs: Math.ceil(fitnessTimeout * 1000 * SHARES[pass]) };
    const runs = trees.map((tree) =>
      checker.run(trialOf(contract, `${checksKey(round, tree)}/probes-${pass}`, tree, [check]), scope),
    );
    return (await Promise.all(runs)).map(({ log }) => outputsIn(evidence.read(log) ?? ''));
  }

  const first = await runOnEach(given, 'first');
  const columnOf = (runs: Output[][], nth: number) => runs.map((outputs) => outputs[nth]);
  // A probe that some candidate had no time for would show a difference where there is none.
  const reached = given
    .map((probe, nth) => ({ probe, column: columnOf(first, nth) }))
    .filter(({ column }) => !column.includes(undefined));
  const disputed = reached.filter(({ column }) => new Set(column).size > 1);
  const again = await runOnEach(
    disputed.map(({ probe }) => probe),
    'again',
  );
  const unstable = disputed.filter(({ column }, nth) =>
    columnOf(again, nth).some((output, index) => output !== column[index]),
  );
  const stable = reached.filter((row) => !unstable.includes(row) && row.column.some((output) => output !== null));
  const behaviours = {
    probes: stable.map(({ probe }) => probe),
    outputs: Object.fromEntries(trees.map((tree, index) => [tree, stable.map(({ column }) => column[index] ?? null)])),
  };
  evidence.writeDurably(behavioursKey(round), JSON.stringify(behaviours, null, 1));
  return behaviours;
}

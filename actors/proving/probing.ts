import { isGreen } from '../../machines/round/ranking.ts';
import type { UnitResult } from '../../machines/round/result.ts';
import { type Behaviours, NO_BEHAVIOURS } from '../../machines/selection/disagreements.ts';
import {
  PROBE_LIMITS,
  type ProbeRun,
  probeScript,
  probesInTurn,
  runsIn,
} from '../../machines/selection/probe-script.ts';
import { type Column, needsSecondRun, stableOutputs } from '../../machines/selection/stable-probes.ts';
import type { EffectScope } from '../host/effects.ts';
import type { EvidenceFolder } from '../records/evidence.ts';
import type { Packet } from '../records/packet.ts';
import { checksKey } from './checker.ts';
import { reproducerCheck, trialOf } from './checks.ts';
import type { ProvingTools } from './tools.ts';

/** Shares of one `fitnessTimeout`. */
const PASSES = { first: 0.6, second: 0.3, third: 0.1 } as const;
const SHARE_OF_A_PROBE = 0.1;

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
  const given = ranking
    .toSorted((a, b) => Number(a.unit) - Number(b.unit))
    .map(({ unit, candidate }) => ({
      candidate,
      own: JSON.parse(evidence.read(probesKey(round, unit)) ?? '[]') as string[],
    }));
  const probes = probesInTurn(given.map(({ own }) => own));
  if (trees.length < 2 || probes.length === 0) return NO_BEHAVIOURS;

  const { fitnessTimeout } = plan.limits;
  async function runOn(tree: string, scripts: string[], pass: keyof typeof PASSES): Promise<Map<string, ProbeRun>> {
    if (scripts.length === 0) return new Map();
    const script = probeScript(scripts, Math.ceil(fitnessTimeout * SHARE_OF_A_PROBE));
    const check = { ...reproducerCheck(plan, script), timeoutMs: Math.ceil(fitnessTimeout * 1000 * PASSES[pass]) };
    const { log } = await checker.run(
      trialOf(contract, `${checksKey(round, tree)}/probes-${pass}`, tree, [check]),
      scope,
    );
    return new Map(runsIn(evidence.read(log) ?? '').map((run, nth) => [scripts[nth] ?? '', run]));
  }
  const columnOf = (pass: Map<string, ProbeRun>[], probe: string): Column => pass.map((runs) => runs.get(probe));
  const failsOnAll = (pass: Map<string, ProbeRun>[], probe: string): boolean =>
    columnOf(pass, probe).every((run) => run?.output == null);

  const first = await Promise.all(trees.map((tree) => runOn(tree, probes, 'first')));
  const hasHung = first.map((runs) => [...runs.values()].some(({ hung }) => hung));
  const repeat = (scripts: string[], pass: keyof typeof PASSES) =>
    Promise.all(
      trees.map((tree, index) =>
        runOn(
          tree,
          scripts.filter((probe) => !first[index]?.get(probe)?.hung),
          pass,
        ),
      ),
    );
  const doubtful = probes.filter((probe) => needsSecondRun(columnOf(first, probe)));
  const second = await repeat(doubtful, 'second');
  const revived = doubtful.filter((probe) => failsOnAll(first, probe) && !failsOnAll(second, probe));
  const third = await repeat(revived, 'third');

  const stable = probes.flatMap((probe) => {
    const passes = revived.includes(probe) ? [second, third] : doubtful.includes(probe) ? [first, second] : [first];
    const outputs = stableOutputs(
      passes.map((pass) => columnOf(pass, probe)),
      hasHung,
    );
    return outputs ? { probe, outputs } : [];
  });
  const isPartial = ({ probe, outputs }: (typeof stable)[number]): boolean => {
    const working = trees.filter((_, index) => outputs[index] !== null);
    return (
      working.length === 1 && given.every(({ candidate, own }) => !own.includes(probe) || candidate === working[0])
    );
  };
  const behaviours = {
    probes: stable.map(({ probe }) => probe),
    outputs: Object.fromEntries(
      trees.map((tree, index) => [tree, stable.map(({ outputs }) => outputs[index] ?? null)]),
    ),
    partial: stable.flatMap((row, nth) => (isPartial(row) ? nth : [])),
  };
  evidence.writeDurably(behavioursKey(round), JSON.stringify(behaviours, null, 1));
  return behaviours;
}

import * as z from 'zod';
import type { CrossCheckInput, FinalistsInput, Screening } from '../../machines/commander/protocol.ts';
import type { Finalist } from '../../machines/commander/wave.ts';
import { type Finding, isDismissed, isProven } from '../../machines/proving/findings.ts';
import { type Failure, NO_WORK } from '../../machines/proving/work.ts';
import { compareFitness, countedFormat, UNCOUNTED } from '../../machines/round/ranking.ts';
import type { Place } from '../../machines/round/result.ts';
import type { EffectScope } from '../host/effects.ts';
import type { TrialResult } from '../ports/worker.ts';
import { excerpt } from '../prompts/excerpt.ts';
import { changeText } from '../prompts/exhibits.ts';
import { findingsText } from '../prompts/findings.ts';
import { outputText } from '../prompts/history.ts';
import { causePrompt } from '../prompts/judges.ts';
import { paragraphs, section } from '../prompts/markdown.ts';
import { gateEvent, reproducerChecks, trialOf, wholeGate } from '../proving/checks.ts';
import { DOUBTED } from '../proving/forgery.ts';
import { type ProofTools, prove } from '../proving/proof.ts';
import { announceWinner } from '../proving/reviews.ts';
import type { ProvingTools } from '../proving/tools.ts';
import { shortHash } from '../records/hash.ts';
import { layoutOf, packetOf } from '../records/packet.ts';

export async function retestFinalists(
  { announce, ...tools }: ProofTools & Pick<ProvingTools, 'announce'>,
  { key, contractRef, place, finalists }: FinalistsInput,
  scope: EffectScope,
): Promise<Screening> {
  const { contract, phase } = packetOf(tools.records, contractRef, place);
  // In the plan's order, so that the result does not depend on which squad reported first.
  const position = ({ lineage }: Finalist): number => phase?.lineages.findIndex(({ id }) => id === lineage) ?? 0;
  const ordered = finalists.toSorted((a, b) => compareFitness(a.champion, b.champion) || position(a) - position(b));
  const retested = await Promise.all(
    ordered.map(async (finalist) => {
      const gate = `${key}/${finalist.lineage}`;
      const { tree } = finalist.champion;
      const run = await prove(
        tools,
        { contract, key: gate, tree, checks: wholeGate(contract), stage: 'checkpoint' },
        scope,
      );
      return { finalist, gate, run };
    }),
  );
  const isCounted = countedFormat(retested.map(({ run }) => run)) !== undefined;
  const isUncounted = ({ tally }: TrialResult): boolean => isCounted && tally?.format === 'exit';
  const counting = retested.filter(({ run }) => run.status === 'GREEN' && !isUncounted(run));
  const sure = counting.filter(({ finalist }) => !tools.vault.doubtOn(finalist.champion.tree));
  const standing = retested.flatMap(({ finalist, run }) => {
    const { lineage } = finalist;
    announce(gateEvent({ ...place, lineage }, 'retest', run));
    if ((sure.length > 0 ? sure : counting).some((each) => each.finalist === finalist)) return [finalist];
    const unproven = isUncounted(run) ? UNCOUNTED : DOUBTED;
    const reason = run.status === 'GREEN' ? unproven : `Its gate was red when the commander ran it. ${run.reason}`;
    announce(disqualified(place, finalist, reason));
    return [];
  });
  if (standing.length === 0) await announceSalvage({ vault: tools.vault, announce }, contract.input, place, ordered);
  return screening(standing, ordered, { gate: retested[0]?.gate ?? '' });
}

/** Every reproducer that went from red to green in one squad runs against every other finalist. */
export async function crossCheckFinalists(
  { records, vault, checker, judge, announce, steering }: Omit<ProvingTools, 'evidence' | 'outcomes'>,
  input: CrossCheckInput,
  scope: EffectScope,
): Promise<Screening> {
  const crossed = await Promise.all(
    input.finalists.map((finalist) => crossCheck({ records, vault, checker, judge, steering }, input, finalist, scope)),
  );
  const checked = crossed.map(({ finalist, settle }) => ({
    finalist: { ...finalist, findings: steering.current(finalist.findings) },
    settle,
  }));
  const upheld = ({ findings }: Finalist): Finding[] => findings.filter(({ state }) => state === 'upheld');
  for (const { finalist, settle } of checked) {
    settle?.();
    const titles = upheld(finalist).map(({ id }) => records.get('finding', id).title);
    const reason = `It has a defect that another squad found: ${titles.join('; ')}`;
    if (titles.length > 0) announce(disqualified(input.place, finalist, reason));
  }
  const finalists = checked.map(({ finalist }) => finalist);
  const standing = finalists.filter((finalist) => upheld(finalist).length === 0);
  const base = records.get('contract', input.contractRef).input;
  if (standing.length === 0) await announceSalvage({ vault, announce }, base, input.place, finalists);
  return screening(standing, finalists, null);
}

async function crossCheck(
  { records, vault, checker, judge, steering }: Omit<ProvingTools, 'evidence' | 'outcomes' | 'announce'>,
  input: CrossCheckInput,
  finalist: Finalist,
  scope: EffectScope,
): Promise<{ finalist: Finalist; settle?(): unknown }> {
  const { place } = input;
  const packet = packetOf(records, input.contractRef, place);
  const { contract } = packet;
  const { tree } = finalist.champion;
  const key = `${input.key}/${finalist.lineage}`;
  const own = finalist.findings.filter(isProven);
  const foreign = input.proven.filter(({ id }) => !own.some((finding) => finding.id === id));
  const runs = await Promise.all(
    foreign.map(async (finding) => ({
      finding,
      run: await checker.run(trialOf(contract, key, tree, reproducerChecks(records, packet.plan, [finding])), scope),
    })),
  );
  const failing = runs.filter(({ run }) => run.status !== 'GREEN');
  // What it passes now has to keep passing through any synthesis or repair.
  const passing = [
    ...own,
    ...finalist.findings.filter(isDismissed),
    ...runs.filter(({ run }) => run.status === 'GREEN').map(({ finding }) => finding),
  ];
  if (!steering.current(failing.map(({ finding }) => finding)).some(isProven))
    return { finalist: { ...finalist, findings: passing } };

  const evidence = failing.map(({ finding, run }) =>
    paragraphs(findingsText(records, packet, [finding]), 'On this finalist it is red too.', outputText(run, 0.25)),
  );
  const schema = z.strictObject(
    Object.fromEntries(failing.map(({ finding }) => [shortHash(finding.id), z.enum(['same-defect', 'other-cause'])])),
  );
  const { enclosures } = packet;
  const prompt = causePrompt(
    packet,
    section('The finalist', await changeText(vault, packet, contract.input, tree)),
    section('The defects', excerpt(enclosures, 'defects.txt', paragraphs(...evidence), 400_000)),
  );
  const layout = layoutOf(contract, tree);
  const { answer, settle } = await judge(
    { name: 'cause', key: `${key}/cause`, place, prompt, schema, layout, enclosures },
    scope,
  );
  const confirmed = failing.filter(({ finding }) => answer?.[shortHash(finding.id)] !== 'other-cause');
  return {
    finalist: {
      ...finalist,
      findings: [...passing, ...confirmed.map(({ finding }): Finding => ({ ...finding, state: 'upheld' }))],
    },
    settle,
  };
}

function screening(standing: Finalist[], [fittest]: Finalist[], failure: Failure | null): Screening {
  const salvage =
    standing.length === 0 && fittest
      ? {
          ...NO_WORK,
          champion: failure ? null : fittest.champion,
          best: fittest.champion,
          findings: fittest.findings,
          failure,
        }
      : null;
  return { finalists: standing, salvage };
}

/** Reports list what was found in the chosen lineage, so they have to hear whose work goes on. */
async function announceSalvage(
  { vault, announce }: Pick<ProvingTools, 'vault' | 'announce'>,
  input: string,
  place: Place,
  [fittest]: Finalist[],
): Promise<void> {
  if (!fittest) return;
  const winner = { place, from: fittest.lineage, candidate: fittest.champion.tree, override: false };
  await announceWinner(vault, announce, input, {
    ...winner,
    reason: 'No finalist stands, so the fittest is repaired.',
  });
}

const disqualified = ({ phase = '' }: Place, { lineage }: Finalist, reason: string) =>
  ({ type: 'finalist.disqualified', phase, lineage, reason }) as const;

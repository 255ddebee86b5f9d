import { isAsking } from '../../machines/overview/losses.ts';
import { isCounted, standingText } from '../../machines/overview/standing.ts';
import { type Finding, isUnsettled } from '../../machines/proving/findings.ts';
import type { Candidate } from '../../machines/proving/work.ts';
import { outcomeOf, type UnitResult } from '../../machines/round/result.ts';
import { formatTally } from '../../machines/round/tally.ts';
import type { SettledRun } from '../../machines/succession/frontier.ts';
import { missingProof, type Progress, type SquadOutcome } from '../../machines/supervisor/progress.ts';
import type { ReportInput } from '../../machines/supervisor/setup.ts';
import { type Step, stepNumber } from '../../machines/supervisor/steps.ts';
import { bullets, escaped, paragraphs, section, spoken } from '../prompts/markdown.ts';
import { announceWinner } from '../proving/reviews.ts';
import type { ProvingTools } from '../proving/tools.ts';
import { type EvidenceFolder, readRanking } from '../records/evidence.ts';
import { shortHash } from '../records/hash.ts';
import { packetOf } from '../records/packet.ts';
import { armOf } from '../succession/succession-actor.ts';

/** Step 10 with no `ending`, and the squad's last word with one. Paths in it are relative to the state folder. */
export async function writeReport(
  { records, evidence, vault, announce }: Pick<ProvingTools, 'records' | 'evidence' | 'vault' | 'announce'>,
  input: ReportInput,
): Promise<{ reportRef: string }> {
  const { key, place, progress, ending } = input;
  const { contract, phase } = packetOf(records, input.contractRef, place);
  const lead = progress.champion ?? progress.best;
  const patch = lead ? await vault.keepPatch(contract.input, lead.tree) : '';
  const changes = lead ? await vault.diff(contract.input, lead.tree) : [];
  const missing = missingProof(progress);
  const { gate } = progress;
  const findingLine = ({ id, state }: Finding): string =>
    `${shortHash(id)}, ${state}: ${escaped(records.get('finding', id).title)}`;
  const markdown = paragraphs(
    `# ${armOf(place)}, generation ${place.generation}: ${ending?.status ?? 'awaiting refutation'}`,
    escaped(ending?.reason ?? ''),
    section(
      'Scope',
      bullets([
        `Objective: ${escaped(phase?.objective ?? '')}`,
        `Input tree: ${contract.input}`,
        `Reached step ${stepNumber(progress.step)} of 12 (${progress.step}), with ${progress.repairs} repairs.`,
        input.worstCaseMs !== null && `Worst case when it started: ${spoken(input.worstCaseMs)}.`,
        missing.length > 0 && `Still lacks ${missing.join(', ')}.`,
      ]),
    ),
    section(
      progress.champion ? 'Winner' : 'Best candidate',
      lead &&
        bullets([
          leadText(lead),
          selectionText(progress),
          `Patch: ${patch}`,
          `Files: ${escaped(changes.map(({ path }) => path).join(', '))}`,
        ]),
    ),
    section(
      'Gate',
      gate
        ? `${gate.green ? 'Green' : 'Red'}${isCounted(gate.tally) ? `, fitness ${formatTally(gate.tally)}` : ''}. Logs: ${gate.key}`
        : 'Not run on this candidate.',
    ),
    section('Rounds', roundsText(evidence, progress)),
    section('Findings', bullets(progress.findings.map(findingLine))),
    section('Wounds and deviations', bullets(woundsOf({ records, evidence }, progress).map(escaped))),
    section('Next action', nextAction(input)),
  );
  const report = `${key}.md`;
  evidence.write(report, `${markdown}\n`);
  const reportRef = records.put('report', {
    arm: armOf(place),
    objective: phase?.objective ?? '',
    ending,
    progress,
    markdown,
  });
  if (!ending && lead && !progress.selection?.compared) {
    const winner = { place, from: lead.unit, candidate: lead.tree, reason: selectionText(progress), override: false };
    await announceWinner(vault, announce, contract.input, winner);
  }
  if (ending) announce({ type: 'squad.ended', place, status: ending.status, reason: ending.reason, report });
  return { reportRef };
}

/** What went less than cleanly, which the commander may revise later phases for. */
export function woundsOf(
  { records, evidence }: Pick<ProvingTools, 'records' | 'evidence'>,
  { rounds, findings, selection }: Progress,
): string[] {
  return [
    ...rounds.flatMap(({ key, kind, green, oversized, impossible }) => [
      ...(green ? [] : [`The ${kind} round ${key} had no green result.`]),
      ...oversized.map((unit) => `Unit ${unit} of ${key} passed 200k tokens: consider a smaller task.`),
      ...(impossible.length > 0 ? readRanking(evidence, key) : [])
        .filter(({ status }) => status === 'IMPOSSIBLE')
        .map(({ unit, reason }) => `Unit ${unit} of ${key} says it cannot be done as specified: ${reason}`),
    ]),
    ...findings
      .filter((finding) => finding.state === 'repaired' || isUnsettled(finding))
      .map(({ id, state: outcome }) => `Reviewers found a defect (${outcome}): ${records.get('finding', id).title}`),
    ...(selection?.override ? ['The SL overrode the reviewers.'] : []),
  ];
}

/** A settled run as succession grades it. The standing comes from recorded runs only. */
export function describeRun(
  { records, evidence }: Pick<ProvingTools, 'records' | 'evidence'>,
  { place, progress, status, reportRef }: SquadOutcome,
): { arm: string; objective: string; run: SettledRun } {
  const { best, champion, step } = progress;
  const lead = champion ?? best;
  const standing = lead && {
    step: stepNumber(step),
    passed: lead.tally?.passed ?? 0,
    metric: lead.tally?.metric ?? null,
  };
  const run = {
    id: `g${place.generation}-${progress.serial}-${shortHash(reportRef ?? '')}`,
    generation: place.generation,
    closed: status === 'complete',
    standing,
    // With no state the run is deferred, so the question reaches the user before another fleet asks it.
    state:
      status === 'blocked' && isAsking(readRanking(evidence, progress.rounds.at(-1)?.key ?? ''))
        ? null
        : lead && reportRef,
    banked: lead && reportRef ? [{ text: bankedText(lead, step), reference: reportRef }] : [],
    ruledOut: progress.ruledOutRefs.map((reference) => records.get('claim', reference)),
  };
  return { arm: armOf(place), objective: records.get('report', reportRef ?? '').objective, run };
}

const bankedText = (lead: Candidate, step: Step): string =>
  `Candidate ${shortHash(lead.tree)} ${standingText(lead)}, and got to step ${stepNumber(step)} of 12 (${step})`;

const leadText = (lead: Candidate): string =>
  `Unit ${lead.unit} of ${lead.round} ${standingText(lead)}. Its tree is ${lead.tree}.`;

function selectionText({ selection }: Progress): string {
  if (!selection) return 'Not judged.';
  if (selection.isRunnerUp) return 'The first choice failed its gate, so the next finalist took its place.';
  if (!selection.compared) return 'There was one distinct green candidate, so no comparison was needed.';
  return selection.override ? "The SL overrode the reviewers' ranking." : "The SL took the reviewers' first choice.";
}

function roundsText(evidence: EvidenceFolder, { rounds }: Progress): string {
  const wordFor = (result: UnitResult): string => (isCounted(result.tally) ? outcomeOf(result) : result.status);
  const rankingOf = (key: string): string =>
    readRanking(evidence, key)
      .map((result) => `${result.unit} ${wordFor(result)}`)
      .join(', ');
  return bullets(rounds.map(({ key, kind, size }) => `${kind}, ${size} units, ${key}/results.tsv: ${rankingOf(key)}`));
}

function nextAction({ ending, progress }: ReportInput): string {
  if (!ending) return 'Refute the winner.';
  if (ending.status === 'complete') return 'The commander re-tests this finalist.';
  return ending.status === 'blocked'
    ? 'Start again from the best candidate, with the last diagnostics.'
    : `Go on at step ${stepNumber(progress.step)} (${progress.step}).`;
}

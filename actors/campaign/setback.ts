import { type CommanderContext, planOf, type Wait } from '../../machines/commander/context.ts';
import { hasOwnWork } from '../../machines/overview/losses.ts';
import { isReview } from '../../machines/overview/rounds.ts';
import { standingText } from '../../machines/overview/standing.ts';
import { isUnsettled } from '../../machines/proving/findings.ts';
import type { Candidate, Work } from '../../machines/proving/work.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { CommanderTools } from '../commander/tools.ts';
import { paragraphs } from '../prompts/markdown.ts';
import { checksKey, type FailedRun, failedRunOf, readFailure } from '../proving/checker.ts';
import { type EndedRound, latestRound } from '../records/latest-round.ts';
import { textOf } from '../records/packet.ts';
import type { Contract } from '../records/records.ts';
import { namedPaths } from '../text/named-paths.ts';
import { oneLine, plainText } from '../text/plain-text.ts';
import { bestWorkOf, leadOf } from './best-work.ts';
import {
  dismissalAdvice,
  findingLines,
  hasObjection,
  objectionLines,
  rejectionOf,
  roundLines,
  runLines,
  wordLines,
} from './causes.ts';

export type SetbackTools = Pick<CommanderTools, 'records' | 'evidence' | 'outcomes' | 'vault' | 'settings'>;

const RESUME = '"campaign resume"';

/** Each begins in lower case, to follow the name of its place. */
type Cause = string[];

/** The ending of a campaign whose work fell short: why, then the best patch, then what stopped it and how to go on. */
export async function describeSetback(tools: SetbackTools, context: CommanderContext, wait: Wait): Promise<string> {
  const { phase, harness } = context.barrier;
  const { lineage, work, rivals } = bestWorkOf(context);
  const last = latestRound(tools.evidence, { phase: phase.id ?? undefined, lineage });
  const lost = last?.ranking.some(isGreen) ? undefined : last;
  const run = failedRunOf(tools.evidence, work.failure);
  const causes =
    wait.resumeAt === 'harness'
      ? harnessCauses(tools, lost, harness.candidates.length > 0 ? null : harness.objectionsRef)
      : workCauses(tools, context, work, run, lost);
  const conflicts = work.champion ? [] : (tools.records.get('contract', phase.contractRef).replay?.conflicts ?? []);
  if (conflicts.length > 0) causes.unshift([`the conflicts are not resolved: ${namedPaths(conflicts)}`]);
  const place = phase.id === null ? 'the final check' : lineage ? `${phase.id}/${lineage}` : `phase ${phase.id}`;
  const among = rivals > 0 ? ` (the best of ${rivals + 1} lineages)` : '';
  const why = causes
    .filter((lines) => lines.length > 0)
    .map((lines, index) => `${index === 0 ? `In ${place}${among},` : 'Also,'} ${lines.join('\n')}`);
  const flaky = tools.outcomes
    .flakyCommands()
    .map((command) => `Results were flaky, both red and green on the same files, under: ${oneLine(command, 300)}`);
  const patch = await patchText(tools, context, work, run);
  const namesCommand = wait.nextStep !== 'resume' || wait.message.includes(RESUME);
  const stop = namesCommand ? wait.message : `${wait.message} The command is ${RESUME}.`;
  // Where nothing failed, what stopped the campaign is the cause.
  const parts = why.length > 0 ? [...why, ...flaky, patch, stop] : [stop, ...flaky, patch];
  return plainText(paragraphs(...parts));
}

function workCauses(
  tools: SetbackTools,
  { head, barrier }: CommanderContext,
  work: Work,
  run: FailedRun | undefined,
  lost: EndedRound | undefined,
): Cause[] {
  const isLead = leadOf(work)?.tree === work.best?.tree;
  const subject =
    work.best?.tree === head.tree ? 'the last checkpoint' : isLead ? 'the best candidate' : 'the closest repair';
  const { fitness, phase } = tools.records.get('contract', barrier.phase.contractRef);
  const isFitness = phase !== null && run?.result.check.command === fitness.command;
  const what = run?.result.check.isReproducer ? "a reviewer's script" : isFitness ? 'its tests' : 'the gate';
  const rejection = rejectionOf(tools.evidence, work.failure);
  const barredBy = run?.result.check.finding;
  const failing = run
    ? [`${subject} fails ${what}:`, ...runLines(tools, run), ...(barredBy ? [dismissalAdvice([barredBy])] : [])]
    : rejection
      ? [`${subject} was not accepted. ${rejection}`]
      : [];
  const findings = findingLines(tools.records, work.findings);
  if (!lost) return [findings, failing];
  const gaveNothing = isReview(lost) || !lost.ranking.some(hasOwnWork);
  if (!gaveNothing) {
    const words = wordLines(lost);
    return [findings, failing, words.length > 0 ? ['some units gave no result.', ...words] : []];
  }
  // Units that ask or refuse know something that the tests do not.
  return hasObjection(lost.ranking) ? [roundLines(lost), findings, failing] : [findings, failing, roundLines(lost)];
}

function harnessCauses(tools: SetbackTools, lost: EndedRound | undefined, objectionsRef: string | null): Cause[] {
  if (!lost) return objectionsRef ? [objectionLines(textOf(tools.records, objectionsRef))] : [];
  const tree = isReview(lost) ? undefined : lost.ranking.find(({ candidate }) => candidate)?.candidate;
  const run = tree ? readFailure(tools.evidence, `${checksKey(lost.key, tree)}/first`) : undefined;
  return [roundLines(lost), run ? ['one set of tests gave this:', ...runLines(tools, run)] : []];
}

async function patchText(
  { records, evidence, vault, settings }: SetbackTools,
  context: CommanderContext,
  work: Work,
  run: FailedRun | undefined,
): Promise<string> {
  const { base } = records.get('plan', planOf(context).ref);
  const contract = records.get('contract', context.barrier.phase.contractRef);
  const lead = leadOf(work);
  const tree = lead?.tree ?? context.head.tree;
  if (tree === base.tree) return 'There is no patch so far.';
  // Against the base, since that is what the user has checked out.
  const path = evidence.pathOf(await vault.keepPatch(base.tree, tree));
  const worth =
    !lead || tree === context.head.tree
      ? 'It is the work up to the last checkpoint.'
      : `It ${worthOf(lead, work, contract, lead.tree === work.best?.tree ? run : undefined)}.`;
  return `Best patch so far: ${path}\n${worth} "git apply" takes it on commit ${settings.base.slice(0, 10)}.`;
}

export function worthOf(
  lead: Candidate,
  { gate, findings }: Work,
  contract: Contract,
  run: FailedRun | undefined,
): string {
  const failed = run?.result.check;
  // The fitness runs first, so a candidate that fails anything else has passed it.
  if (run && failed?.command === contract.fitness.command) return standingText(run.result);
  if (!failed && !isGreen(lead)) return standingText(lead);
  const passes = `${standingText({ status: 'GREEN', tally: lead.tally })}${contract.phase ? ' of its phase' : ''}`;
  if (failed) return `${passes}, but not ${failed.isReproducer ? "the reviewer's script" : 'the gate'}`;
  if (!gate?.green) return `${passes}, but has not passed the gate`;
  const lacks = findings.some(isUnsettled) ? 'what reviewers reported is not repaired' : 'its proof is unfinished';
  return `${passes} and the gate, but ${lacks}`;
}

import { findingId } from '../../machines/overview/findings.ts';
import { isQuestion, lossesOf } from '../../machines/overview/losses.ts';
import { isReview } from '../../machines/overview/rounds.ts';
import { type Finding, isUnsettled } from '../../machines/proving/findings.ts';
import type { Failure } from '../../machines/proving/work.ts';
import { headlineOf } from '../prompts/history.ts';
import { type FailedRun, readFailure } from '../proving/checker.ts';
import { setAsideIn } from '../proving/set-aside.ts';
import type { ProvingTools } from '../proving/tools.ts';
import { type EvidenceFolder, readRanking } from '../records/evidence.ts';
import type { EndedRound } from '../records/latest-round.ts';
import type { Records } from '../records/records.ts';
import { oneLine } from '../text/plain-text.ts';
import { excerptOf } from './excerpt.ts';

// Why work failed, as lines for the user. They are read from what is stored, and no job is started for them.

const NAMED_TESTS = 5;
const MOST_ITEMS = 4;

/** What a test or an agent wrote is indented, so that it cannot pass for a line of the campaign's own. */
const quote = (line: string): string => `    ${line}`;

/** A red run in the tests' own words. Of held-out tests it gives only the count. */
export function runLines(tools: Pick<ProvingTools, 'evidence' | 'outcomes'>, run: FailedRun): string[] {
  const { check, reason, log } = run.result;
  const isHeldOut = check.holdouts.length > 0;
  // A repair that was briefed has had the same command run without them.
  const shown = isHeldOut ? readFailure(tools.evidence, `${run.trial.key}/visible`) : run;
  return [
    quote(`$ ${oneLine(check.command, 300)}`),
    oneLine(reason, 500),
    ...(isHeldOut ? [`What held-out tests print is not shown.${shown ? ' It fails without them too.' : ''}`] : []),
    ...(shown ? ownWords(tools, shown) : []),
    `Whole output: ${tools.evidence.pathOf(log.replace(/[^/]*$/, ''))}`,
  ];
}

function ownWords({ outcomes }: Pick<ProvingTools, 'outcomes'>, { trial, result }: FailedRun): string[] {
  const names = outcomes.of(trial.tree, result.check).runs.findLast(({ isGreen }) => !isGreen)?.failed ?? [];
  const named = names.slice(0, NAMED_TESTS).map((name) => oneLine(name, 120));
  const more = names.length > NAMED_TESTS ? `; and ${names.length - NAMED_TESTS} more` : '';
  const excerpt = excerptOf(result);
  return [
    ...(named.some((name) => !excerpt.includes(name)) ? [`Failing: ${named.join('; ')}${more}`] : []),
    ...(excerpt.length > 0 ? excerpt.map(quote) : ['It printed nothing that says why.']),
  ];
}

/** Why a candidate that has no red run was not accepted. */
export function rejectionOf(evidence: EvidenceFolder, failure: Failure | null): string | undefined {
  if (!failure || 'gate' in failure || !failure.tree) return undefined;
  const reason = readRanking(evidence, failure.round).find(({ candidate }) => candidate === failure.tree)?.reason;
  return reason && oneLine(reason, 500);
}

/** What became of the units of a round that had no green result. */
export function roundLines({ kind, ranking }: EndedRound): string[] {
  const wanted = isReview({ kind }) ? 'review' : kind === 'harness' ? 'tests' : 'change';
  const losses = lossesOf(ranking).sort((a, b) => Number(b.words !== null) - Number(a.words !== null));
  return [
    `the last ${kind} round gave no usable ${wanted}.`,
    ...losses.slice(0, MOST_ITEMS).flatMap(({ text, words }) => lossLines(text, words)),
    ...(hasObjection(ranking)
      ? [
          "To answer them, run 'campaign note \"YOUR ANSWER\"' and resume, or edit the phase's objective and run the plan again.",
        ]
      : []),
  ];
}

/** Whether a unit asked something, or refused the task. */
export const hasObjection = (ranking: EndedRound['ranking']): boolean =>
  lossesOf(ranking).some(({ status, words }) => status === 'IMPOSSIBLE' || isQuestion(words));

/** Only what its units said in place of a result. */
export const wordLines = ({ ranking }: Pick<EndedRound, 'ranking'>): string[] =>
  lossesOf(ranking).flatMap(({ text, words }) => (words === null ? [] : lossLines(text, words)));

function lossLines(text: string, words: string | null): string[] {
  const sentence = oneLine(text, 400).replace(/^u/, 'U');
  return words === null ? [sentence.replace(/[^.]$/, '$&.')] : [`${sentence}:`, quote(oneLine(words, 600))];
}

export function findingLines(records: Records, findings: Finding[]): string[] {
  const standing = findings.filter(isUnsettled);
  if (standing.length === 0) return [];
  return [
    `reviewers reported ${defectsThat(standing)} not repaired.`,
    ...quotedFindings(records, standing),
    dismissalAdvice(standing.map(({ id }) => id)),
  ];
}

export function dismissalAdvice(findings: string[]): string {
  const [subject, id] = findings.length === 1 ? ['it', findingId(findings[0] as string)] : ['one', 'ID'];
  return `If ${subject} is no defect, "campaign dismiss ${id}" rebuts it, and "campaign resume" then goes on without it.`;
}

/** What was committed in spite of a finding. */
export function setAsideLines(
  { records, evidence }: Pick<ProvingTools, 'records' | 'evidence'>,
  findings: Finding[],
): string[] {
  const setAside = setAsideIn(records, findings);
  if (setAside.length === 0) return [];
  return [
    `Check before you merge: reviewers reported ${defectsThat(setAside)} set aside, since no repair succeeded. "campaign report" ${setAside.length > MOST_ITEMS ? 'lists them all in its HTML page' : 'has the details'}.`,
    ...quotedFindings(records, setAside),
    ...[...new Set(findings.flatMap((it) => (setAside.includes(it) && it.triedIn) || []))]
      .slice(-1)
      .flatMap((round) => wordLines({ ranking: readRanking(evidence, round) })),
  ];
}

const defectsThat = ({ length }: Finding[]): string =>
  length === 1 ? 'a defect that is' : `${length} defects that are`;

const quotedFindings = (records: Records, findings: Finding[]): string[] =>
  findings.slice(0, MOST_ITEMS).map(({ id }) => {
    const finding = records.get('finding', id);
    return quote(`${findingId(id)} ${oneLine(headlineOf(finding), 300)}: ${oneLine(finding.detail, 300)}`);
  });

export function objectionLines(objections: string): string[] {
  const quoted = objections.split('\n').filter((line) => line.startsWith('- '));
  return [
    'reviewers rejected every set of tests that was written.',
    ...quoted.slice(0, MOST_ITEMS).map((line) => quote(oneLine(line.slice(2), 300))),
  ];
}

import type * as z from 'zod';
import { type Finding, isDismissed } from '../../machines/proving/findings.ts';
import type { ReproducersInput } from '../../machines/proving/setup.ts';
import {
  identityOf,
  isAlike,
  isNear,
  isSameReport,
  leastAlikeFirst,
  MOST_LEADS,
  mostAlike,
} from '../../machines/reviews/merging.ts';
import { cannotRun, failAlike } from '../../machines/reviews/reproducers.ts';
import { isGreen } from '../../machines/round/ranking.ts';
import type { EffectScope } from '../host/effects.ts';
import type { TrialResult } from '../ports/worker.ts';
import type { refuteAnswer } from '../prompts/answers.ts';
import { headlineOf, outputText } from '../prompts/history.ts';
import type { EvidenceFolder } from '../records/evidence.ts';
import { packetOf } from '../records/packet.ts';
import { asReported, type FindingRecord } from '../records/records.ts';
import { reproducerCheck, trialOf } from './checks.ts';
import { isDuplicate, settleDuplicates } from './duplicates.ts';
import { storedReviews } from './reviews.ts';
import type { ProvingTools } from './tools.ts';

export const CANNOT_RUN = 'cannot run';
const REASONS = {
  'not-reproduced': 'Its reproducer exits 0.',
  'set-aside': 'It was listed under a finding that no repair could fix.',
};

type Attempt = (script: string, nth: number) => Promise<TrialResult>;

/** `leads` fail, `passing` exit 0, `untested` have no script that counts, and `waiting` have not been run. */
type Sorted = Record<'leads' | 'passing' | 'untested' | 'waiting', FindingRecord[]>;

/**
 * Merges the findings of every green review, and runs the few that lead. One that exits 0 is its own rebuttal. The others
 * are tried once those are settled, so a wrong merge loses nothing.
 */
export async function runReproducers(
  { records, evidence, checker, announce, steering }: Omit<ProvingTools, 'vault' | 'outcomes' | 'judge'>,
  input: ReproducersInput,
  scope: EffectScope,
): Promise<{ findings: Finding[] }> {
  const { key, contractRef, place, round, tree, known = [] } = input;
  const { contract, plan } = packetOf(records, contractRef, place);
  const recordsOf = (findings: Finding[]): FindingRecord[] => findings.map(({ id }) => records.get('finding', id));
  const merged = recordsOf(known.filter((finding) => finding.state === 'merged' && !isDuplicate(finding)));
  const isLater = known.some(({ state }) => state === 'merged');
  const dismissed = [...(contract.dismissed ?? []), ...known.filter(isDismissed)].map((finding) => ({
    ...finding,
    ...records.get('finding', finding.id),
  }));
  const isNew = (report: FindingRecord): boolean =>
    !steering.dismisses(report) && !dismissed.some((old) => isSameReport(asReported(old), report));
  const fresh = (isLater ? merged : reportsIn(evidence, round)).filter(isNew);
  // Repairs have failed twice over at this place, and saw these reports the second time.
  const isHopeless = (report: FindingRecord): boolean =>
    isLater && dismissed.some((old) => old.state === 'set-aside' && old.isEcho && isListedUnder(old, report));
  const reports = fresh.filter((report) => !isHopeless(report));

  const attempt: Attempt = (script, nth) =>
    checker.run(trialOf(contract, nth === 0 ? key : `${key}/again`, tree, [reproducerCheck(plan, script)]), scope);
  const { leads, passing, waiting, ...sorted } = await sortOut(leastAlikeFirst(reports), attempt);
  const heard = recordsOf(known.filter(({ state }) => state === 'repaired'));
  const untested = sorted.untested.filter(
    (report) => ![...heard, ...dismissed, ...steering.dismissed()].some((old) => isRetelling(old, report)),
  );

  function raise(record: FindingRecord, state: Finding['state']): Finding {
    const id = records.put('finding', record);
    const { title, detail, path, line, reproducer } = record;
    if (state !== 'merged')
      announce({ type: 'finding.raised', place, finding: id, title, detail, path, line, reproducer });
    if (state === 'not-reproduced' || state === 'set-aside')
      announce({ type: 'finding.settled', place, finding: id, outcome: state, reason: REASONS[state] });
    const isEcho = dismissed.some((old) => old.state === 'set-aside' && isNear(old, record));
    return { id, reproduced: state === 'open' && reproducer !== null, state, ...(isEcho && { isEcho }) };
  }
  const distinct = untested.filter(
    (report, index) => index < MOST_LEADS || !untested.slice(0, index).some((lead) => isAlike(lead, report)),
  );
  const open = [
    ...listing(leads, waiting),
    ...listing(
      distinct,
      untested.filter((report) => !distinct.includes(report)),
    ),
  ];
  const duplicates = await settleDuplicates({ records, announce }, input, (script) => attempt(script, 0));
  return {
    findings: [
      ...duplicates,
      // The user may have dismissed another squad's report of it while the scripts ran.
      ...open.filter((record) => !steering.dismisses(record)).map((record) => raise(record, 'open')),
      ...(isLater ? [] : passing).map((record) => raise(record, 'not-reproduced')),
      ...fresh.filter(isHopeless).map((record) => raise(record, 'set-aside')),
      ...waiting.map((record) => raise(record, 'merged')),
    ],
  };
}

function reportsIn(evidence: EvidenceFolder, round: string): FindingRecord[] {
  // A reproducer proves itself, so it counts even where a bad citation voided its review.
  const reports = storedReviews<z.infer<typeof refuteAnswer>>(evidence, round)
    .flatMap(({ review, green }) => review.findings.filter(({ reproducer }) => green || reproducer?.trim()))
    .map((finding) => ({
      ...finding,
      reproducer: finding.reproducer?.replaceAll('\0', '').trim() || null,
      output: '',
    }));
  return [...new Map(reports.map((report) => [identityOf(report), report])).values()];
}

/** Runs scripts in order until enough of them fail, and never two of one shape at a time. */
async function sortOut(reports: FindingRecord[], attempt: Attempt): Promise<Sorted> {
  const sorted: Sorted = {
    leads: [],
    passing: [],
    untested: reports.filter(({ reproducer }) => !reproducer),
    waiting: reports.filter(({ reproducer }) => reproducer),
  };
  for (;;) {
    const taken = [...sorted.leads];
    for (const report of sorted.waiting)
      if (taken.length < MOST_LEADS && !taken.some((lead) => isSameReport(lead, report))) taken.push(report);
    const batch = taken.slice(sorted.leads.length);
    if (batch.length === 0) return { ...sorted, untested: leastAlikeFirst(sorted.untested) };
    sorted.waiting = sorted.waiting.filter((report) => !batch.includes(report));
    for (const [kind, record] of await Promise.all(batch.map((report) => tryOut(report, attempt))))
      sorted[kind].push(record);
  }
}

async function tryOut(report: FindingRecord, attempt: Attempt): Promise<[keyof Sorted, FindingRecord]> {
  const script = report.reproducer as string;
  const first = await attempt(script, 0);
  const record = { ...report, output: outputText(first, 0.25) };
  if (isGreen(first)) return ['passing', record];
  const voided = { ...record, reproducer: null, script };
  if (cannotRun(script, first)) return ['untested', { ...voided, flaw: CANNOT_RUN }];
  const isSteady = failAlike(first, await attempt(script, 1));
  return isSteady ? ['leads', record] : ['untested', { ...voided, flaw: 'does not fail the same way twice' }];
}

/** Each of the others is named under the lead that it is most like. */
const listing = (leads: FindingRecord[], others: FindingRecord[]): FindingRecord[] => {
  const homes = others.map((other) => mostAlike(other, leads));
  return leads.map((lead) => ({
    ...lead,
    also: [...new Set(others.filter((_, index) => homes[index] === lead).map(headlineOf))],
  }));
};

/** Whoever settled the lead saw this report beside it. */
const isListedUnder = (lead: FindingRecord, report: FindingRecord): boolean =>
  lead.also?.includes(headlineOf(report)) ?? false;

/** A report with no script brings nothing new if it was seen with a settled one, and is worded like it. */
const isRetelling = (old: FindingRecord, report: FindingRecord): boolean =>
  (isListedUnder(old, report) || headlineOf(old) === headlineOf(report)) &&
  isAlike({ ...old, reproducer: null }, report);

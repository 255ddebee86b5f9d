import { type Finding, isDismissed, isUnsettled } from '../../machines/proving/findings.ts';
import { type Enclosures, enclose } from '../records/enclosures.ts';
import { shortHash } from '../records/hash.ts';
import { type Packet, textOf } from '../records/packet.ts';
import type { FindingRecord, Records } from '../records/records.ts';
import { excerpt } from './excerpt.ts';
import { headlineOf } from './history.ts';
import { bullets, fenced, paragraphs, section } from './markdown.ts';

/** A judge has to read a script to rule on it. A unit runs it, so only one that is read at a glance is quoted. */
const SCRIPT_LENGTH = { judge: 4000, unit: 400 };
const OUTPUT_LENGTH = { judge: 5000, unit: 800 };
const SETTLED_LENGTH = 12_000;
const STACK_FRAME = /^[ \t]+at .*(?::\d+|<anonymous>)\)?(?: \{)?\n/gm;

/** For a judge. */
export const findingsText = (records: Records, { enclosures }: Packet, findings: Finding[]): string =>
  paragraphs(...findings.map((finding) => entryText(records, enclosures, finding, 'judge')));

/** For a round of code: one entry for each defect, under the id that its judge knew it by. */
export function defectsText(records: Records, { enclosures }: Packet, findings: Finding[]): string {
  const line = ({ id }: Finding): string => {
    const record = records.get('finding', id);
    const path = reproducerPath(enclosures, id, record);
    return `${shortHash(id)}: ${headlineOf(record)}${path ? ` (\`sh ${path}\`)` : ''}`;
  };
  const owed = findings.filter(isUnsettled).map((finding) => {
    const duplicates = findings.filter(({ state, duplicateOf }) => state === 'merged' && duplicateOf === finding.id);
    return paragraphs(
      entryText(records, enclosures, finding, 'unit'),
      duplicates.length > 0 && `The same defect, which the fix has to cover:\n\n${bullets(duplicates.map(line))}`,
    );
  });
  const repaired = findings.filter(({ state }) => state === 'repaired');
  return paragraphs(
    section('Defects to fix', ...owed),
    section('Defects that were fixed, and must stay fixed', bullets(repaired.map(line))),
  );
}

/** Guidance may name a finding that has no entry in the round's prompt. */
export const withDismissalsNamed = (records: Records, guidance: string, findings: Finding[]): string =>
  findings
    .filter(isDismissed)
    .reduce(
      (text, { id }) =>
        text.replaceAll(shortHash(id), () => `"${records.get('finding', id).title}" (not to be repaired)`),
      guidance,
    );

/** What earlier phases dismissed, and what of `known` has been since, the latest first. */
export function settledText(records: Records, { contract, enclosures }: Packet, known: Finding[] = []): string {
  const settled = new Map([...(contract.dismissed ?? []), ...known.filter(isDismissed)].map((one) => [one.id, one]));
  // The user's rulings have a section of their own.
  const ruled = [...settled.values()].filter(({ isUsersRuling }) => !isUsersRuling);
  const lines = ruled.reverse().map(({ id, state, isOutOfScope, reasonRef }) => {
    const reason = textOf(records, reasonRef ?? null);
    const why =
      state === 'set-aside'
        ? 'Set aside: repair rounds could not fix it and keep the tests green.'
        : `${isOutOfScope ? 'Outside this work' : 'Rebutted'}${reason ? `: ${reason}` : '.'}`;
    return `${headlineOf(records.get('finding', id))}\n${why}`;
  });
  return excerpt(enclosures, 'settled.txt', bullets(lines), SETTLED_LENGTH);
}

function entryText(
  records: Records,
  enclosures: Enclosures,
  { id, reproduced }: Finding,
  reader: 'judge' | 'unit',
): string {
  const stored = records.get('finding', id);
  const record = reproduced || !stored.reproducer ? stored : { ...stored, reproducer: null, flaw: 'was ruled unsound' };
  const { title, detail, path, line, reproducer, output, flaw, also = [] } = record;
  const script = reproducerPath(enclosures, id, record);
  return paragraphs(
    `### ${shortHash(id)}: ${title}`,
    `At ${path}:${line}. ${detail}`,
    script
      ? `Its reproducer is \`sh ${script}\`, run from the root. It failed on the work that was reviewed.`
      : `It has no reproducer${flaw ? `: the script that came with it ${flaw}` : ''}.`,
    reproducer && reproducer.length <= SCRIPT_LENGTH[reader] && fenced(reproducer),
    outputOf(enclosures, id, output, OUTPUT_LENGTH[reader]),
    also.length > 0 && `Other reports that may be of the same defect:\n\n${bullets(also)}`,
  );
}

const reproducerPath = (enclosures: Enclosures, id: string, { reproducer }: FindingRecord): string | null =>
  reproducer && enclose(enclosures, `reproducers/${shortHash(id)}.sh`, { text: `${reproducer}\n` });

/** It is Markdown already, so it is shown whole or not at all. */
function outputOf(enclosures: Enclosures, id: string, output: string, length: number): string {
  const brief = output.replace(STACK_FRAME, '');
  if (brief.length <= length) return brief;
  return `What it printed is in ${enclose(enclosures, `reproducers/${shortHash(id)}.txt`, { text: output })}.`;
}

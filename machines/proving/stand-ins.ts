import { afterRepair, type Finding, isProven, withFindings } from './findings.ts';
import { type Candidate, crown, keepingChampion, type Work } from './work.ts';

/** The trees of one lineage, or with none of the commander, and what is known of that work. */
export interface Stock {
  lineage?: string;
  champion: Candidate | null;
  findings: Finding[];
}

/** A tree that had lost, and has now passed every test. */
export interface StandIn extends Pick<Stock, 'lineage'> {
  candidate: Candidate;
  /** As they stand on this tree. */
  findings: Finding[];
  /** It is the champion of its stock, or a repair of work that had been refuted. */
  isReviewed: boolean;
}

/** The work as it is, and as it was before each repair. On a former champion, that repair counts as a try that failed. */
export function stocksIn(
  { champion, findings, formers = [] }: Pick<Work, 'champion' | 'findings' | 'formers'>,
  lineage?: string,
): Stock[] {
  const tried = findings.map((it) => (it.state === 'repaired' ? { ...it, tries: (it.tries ?? 0) + 1 } : it));
  return [{ lineage, champion, findings }, ...formers.map((it) => withFindingsOfOthers({ lineage, ...it }, tried))];
}

/** What was found in other work may be in this too, so that has to be shown again. */
export function withFindingsOfOthers<Held extends Stock>(stock: Held, others: Finding[]): Held {
  const isOwn = ({ id }: Finding): boolean => stock.findings.some((own) => own.id === id && own.state === 'repaired');
  const foreign = others.filter((finding) => !isOwn(finding)).map(reopened);
  return { ...stock, findings: withFindings(stock.findings, foreign) };
}

/** What a tree other than the champion owes. Where only a judge saw a fix, it saw that in the champion. */
export const owedByRivals = (findings: Finding[]): Finding[] =>
  findings.map((finding) => (isProven(finding) ? finding : reopened(finding)));

const reopened = (finding: Finding): Finding =>
  finding.state === 'repaired' ? { ...finding, state: 'open' } : finding;

export const findingsLeft = (owed: Finding[], unmet: string[] = []): Finding[] =>
  afterRepair(owed, (id) => unmet.includes(id), null);

export const afterStandIn = (work: Work, { candidate, findings, isReviewed }: StandIn): Partial<Work> => ({
  ...keepingChampion(work),
  ...crown(candidate),
  finalists: [candidate],
  findings: withFindings(work.findings, findings),
  refutation: isReviewed ? work.refutation : null,
  stoodIn: [...(work.stoodIn ?? []), candidate.tree],
});

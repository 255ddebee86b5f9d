import { type Finding, isUnsettled } from './findings.ts';
import { isSound, type Work } from './work.ts';

/** The user has rebutted these findings. It may come at any time, and more than once. */
export interface Dismissal {
  type: 'DISMISS';
  findings: string[];
}

export const rebuttedByUser = ({ id, reproduced }: Finding): Finding => ({
  id,
  reproduced,
  state: 'rebutted',
  isUsersRuling: true,
});

export const findingsWithout = (findings: Finding[], dismissed: string[]): Finding[] =>
  findings.map((finding) => (dismissed.includes(finding.id) ? rebuttedByUser(finding) : finding));

/** It has a champion, and nothing is known against it. */
export const needsNoRepair = (work: Work): boolean => isSound(work) && !work.findings.some(isUnsettled);

/** A gate that a dismissed reproducer made red is forgotten, never turned green: it has to run again. */
export function workWithout<Held extends Work>(work: Held, dismissed: string[]): Held {
  const gate = dismissed.includes(work.gate?.barredBy as string) ? null : work.gate;
  const after = { ...work, gate, findings: findingsWithout(work.findings, dismissed) };
  if (needsNoRepair(work) || !needsNoRepair(after)) return after;
  return { ...after, best: work.champion, failure: null, guidanceRef: null, idleRounds: 0 };
}

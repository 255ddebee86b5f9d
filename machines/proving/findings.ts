/** One has `lapsed` when an edit of the plan dropped the work that it was found in. */
export type FindingOutcome = 'not-reproduced' | 'rebutted' | 'repaired' | 'set-aside' | 'lapsed';

export interface Finding {
  /** The hash of its record, which has its text and its reproducer. */
  id: string;
  /** It has a reproducer that failed the same way twice on the reviewed tree. */
  reproduced: boolean;
  /** `open` awaits a decision, and `upheld` a repair. `merged` is taken for another finding, and tried once that is settled. */
  state: 'merged' | 'open' | 'upheld' | FindingOutcome;
  /** The repair rounds whose units answered, and left it standing. */
  tries?: number;
  /** The last of those rounds. */
  triedIn?: string;
  /** It is about the place of one that was set aside, and so likely the same. */
  isEcho?: boolean;
  /** It was rebutted only as no part of this phase, so a later one may hear it. */
  isOutOfScope?: boolean;
  /** The text that says why it was rebutted. */
  reasonRef?: string;
  /** The user dismissed it, which nothing overturns. */
  isUsersRuling?: true;
  /** A judge merged it into this finding, whose fate it shares. */
  duplicateOf?: string;
}

export const isUnsettled = ({ state }: Finding): boolean => state === 'open' || state === 'upheld';

/** Its reproducer went from red to green, which a reproducer that is simply wrong never does. */
export const isProven = ({ reproduced, state }: Finding): boolean => reproduced && state === 'repaired';

export const mayBeFixedLate = ({ reproduced, state }: Finding): boolean => reproduced && state === 'set-aside';

export const isTried = ({ tries = 0 }: Finding): boolean => tries > 0;

/** One round can be unlucky, so a finding gets two before it is set aside. */
export const hasHadItsTries = ({ tries = 0, isEcho }: Finding): boolean => tries >= (isEcho ? 1 : 2);

export const isDismissed = ({ state }: Finding): boolean => state === 'rebutted' || state === 'set-aside';

/** Later phases and the final pass do not rule on it again. */
export const isDismissedForGood = (finding: Finding): boolean => isDismissed(finding) && !finding.isOutOfScope;

export const withFindings = (findings: Finding[], newer: Finding[]): Finding[] => [
  ...findings.filter(({ id }) => !newer.some((finding) => finding.id === id)),
  ...newer.map((finding) => findings.find(({ id, isUsersRuling }) => isUsersRuling && id === finding.id) ?? finding),
];

/** What is left `unmet` goes back to be judged, since its reproducer may be wrong. */
export const afterRepair = (findings: Finding[], unmet: (id: string) => boolean, triedIn: string | null): Finding[] =>
  findings.map((finding) => {
    if (!isUnsettled(finding)) return finding;
    if (!unmet(finding.id)) return { ...finding, state: 'repaired' };
    return { ...finding, state: 'open', ...(triedIn && { tries: (finding.tries ?? 0) + 1, triedIn }) };
  });

export const withUnsettledSetAside = <Held extends { findings: Finding[] }>(work: Held): Held => ({
  ...work,
  findings: work.findings.map((finding) => (isUnsettled(finding) ? { ...finding, state: 'set-aside' } : finding)),
});

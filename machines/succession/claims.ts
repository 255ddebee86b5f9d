import type { Claim, Frontier, SettledRun } from './frontier.ts';

/** `resolved` lists the references that lead to something real. */
export interface Evidence {
  frontier: Frontier;
  run: SettledRun;
  resolved: string[];
}

export interface RefusedClaim extends Claim {
  cause: 'unresolved' | 'no-advance';
}

export function referencesOf(frontier: Frontier, run?: SettledRun): string[] {
  const claims = [frontier, frontier.lapsed, ...(run ? [run] : [])].flatMap((it) => [...it.banked, ...it.ruledOut]);
  const references = [...claims.map((claim) => claim.reference), frontier.best?.state, run?.state];
  return [...new Set(references.filter((reference) => typeof reference === 'string'))];
}

/** Sets aside the stored claims that no longer resolve, and takes back those that do again. */
export function withClaimsRechecked(frontier: Frontier, resolved: string[]): Frontier {
  const real = new Set(resolved);
  const select = (isReal: boolean): Frontier['lapsed'] => {
    const matches = (claim: Claim): boolean => real.has(claim.reference) === isReal;
    return {
      banked: [...frontier.banked, ...frontier.lapsed.banked].filter(matches),
      ruledOut: [...frontier.ruledOut, ...frontier.lapsed.ruledOut].filter(matches),
    };
  };
  return { ...frontier, ...select(true), lapsed: select(false) };
}

export const newResults = (evidence: Evidence): Claim[] => resolving(unbanked(evidence), evidence);

export const newDeadEnds = (evidence: Evidence): Claim[] => resolving(unheard(evidence), evidence);

/** The claims of a graded run that its frontier did not take. */
export function refusedClaims(evidence: Evidence): RefusedClaim[] {
  const { run } = evidence;
  const real = new Set(evidence.resolved);
  return [
    ...[...run.banked, ...run.ruledOut]
      .filter((claim) => !real.has(claim.reference))
      .map((claim) => ({ ...claim, cause: 'unresolved' as const })),
    ...newResults(evidence).map((claim) => ({ ...claim, cause: 'no-advance' as const })),
  ];
}

/** New words for a banked artifact are no new result. */
function unbanked({ frontier, run }: Evidence): Claim[] {
  const artifacts = new Set(frontier.banked.map((claim) => claim.reference));
  return run.banked.filter((claim) => !artifacts.has(claim.reference));
}

function unheard({ frontier, run }: Evidence): Claim[] {
  const texts = new Set(frontier.ruledOut.map((claim) => claim.text));
  return run.ruledOut.filter((claim) => !texts.has(claim.text));
}

function resolving(claims: Claim[], { resolved }: Evidence): Claim[] {
  const real = new Set(resolved);
  const distinct = new Map(claims.map((claim) => [JSON.stringify([claim.text, claim.reference]), claim]));
  return [...distinct.values()].filter((claim) => real.has(claim.reference));
}

import { dissents } from './behaviours.ts';
import { type Behaviours, sharedOutputs } from './disagreements.ts';

/** The index of the waiting tree that gives reviewers most to rule on, beside these finalists. */
export function nextFinalist(behaviours: Behaviours, waiting: string[], finalists: string[]): number {
  if (finalists.length === 0) return 0;
  const shared = (tree: string) => ({ outputs: sharedOutputs(behaviours, tree) });
  const whole = (tree: string) => behaviours.outputs[tree];
  const passesPartial = (tree: string): boolean => behaviours.partial.some((nth) => whole(tree)?.[nth] != null);
  const isNewIn = (view: (tree: string) => unknown) => (tree: string) =>
    finalists.every((other) => JSON.stringify(view(other)) !== JSON.stringify(view(tree)));
  const claims = [
    (tree: string) => dissents(shared(tree), finalists.map(shared)),
    // Such a probe may lean on its author's internals, so all of them together are sure of one place only.
    (tree: string) => passesPartial(tree) && !finalists.some(passesPartial),
    isNewIn(shared),
    isNewIn(whole),
  ];
  return claims.map((claim) => waiting.findIndex(claim)).find((index) => index >= 0) ?? 0;
}

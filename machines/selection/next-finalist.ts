import { dissents } from './behaviours.ts';
import { type Behaviours, sharedOutputs } from './disagreements.ts';
import { likenessOf } from './likeness.ts';
import type { Output } from './probe-script.ts';

/** The index of the waiting tree that gives reviewers most to rule on, beside these finalists. */
export function nextFinalist(behaviours: Behaviours, waiting: string[], finalists: string[]): number {
  if (finalists.length === 0) return 0;
  const shared = (tree: string) => ({ outputs: sharedOutputs(behaviours, tree) });
  const whole = (tree: string) => behaviours.outputs[tree];
  const shown = finalists.map(shared);
  const passesPartial = (tree: string): boolean => behaviours.partial.some((nth) => whole(tree)?.[nth] != null);
  const failsAlone = (tree: string): boolean =>
    shared(tree).outputs.some(
      (output, nth) => output === null && shown.every(({ outputs }) => typeof outputs[nth] === 'string'),
    );
  const isNewIn = (view: (tree: string) => unknown) => (tree: string) =>
    finalists.every((other) => JSON.stringify(view(other)) !== JSON.stringify(view(tree)));
  const claims = [
    (tree: string) => dissents(shared(tree), shown),
    // Such a probe may lean on its author's internals, so all of them together are sure of one place only.
    (tree: string) => passesPartial(tree) && !finalists.some(passesPartial),
    // To refuse an input may be right, but more often it is a crash, so that too is sure of one place only.
    (tree: string) => failsAlone(tree) && !shown.some(({ outputs }) => outputs.includes(null)),
    isNewIn(shared),
    isNewIn(whole),
  ];
  const claimants = claims.map((claim) => waiting.filter(claim)).find((trees) => trees.length > 0) ?? [];
  // Two wordings of one message share words, so they wait behind an answer of another kind.
  const distances = claimants.map((tree) =>
    Math.max(
      0,
      ...shared(tree).outputs.map((output, nth) =>
        distanceOf(
          output,
          shown.map(({ outputs }) => outputs[nth] ?? null),
        ),
      ),
    ),
  );
  return Math.max(0, waiting.indexOf(claimants[distances.indexOf(Math.max(...distances))] ?? ''));
}

/** From 0 to 1: how few words an output shares with the nearest of the others. */
function distanceOf(output: Output, others: Output[]): number {
  if (output === null) return 0;
  const wordsOf = (text: Output) => new Set(text?.toLowerCase().match(/[\p{L}\p{N}]+|\S/gu));
  return 1 - Math.max(...others.map((other) => likenessOf([output, other].map(wordsOf))(0, 1)));
}

import type { Phase } from '../../machines/commander/plan.ts';
import { normalizePath } from '../../machines/round/path-patterns.ts';
import { createScopeRules, type ScopeRules } from '../../machines/round/scope.ts';
import type { FrozenPlan } from '../records/records.ts';
import { contentsOf, scopeIn } from './phase-scope.ts';
import type { Survey } from './red-base/survey.ts';
import type { CommanderTools } from './tools.ts';

/** The checkout is read only if a question needs it. */
export async function surveyOf(
  { vault, repository }: Pick<CommanderTools, 'vault' | 'repository'>,
  frozen: Pick<FrozenPlan, 'plan' | 'holdouts'>,
  tree: string,
): Promise<Survey> {
  const contents = await contentsOf(vault, frozen.plan, tree);
  const heldOut = await Promise.all(
    Object.values(frozen.holdouts).map(async ({ path, overlay }) =>
      (overlay ? await vault.list(overlay) : []).map((file) => normalizePath(`${path}/${file}`)),
    ),
  );
  const files = new Set([...contents.files, ...heldOut.flat()]);
  const rules = new Map<Phase, ScopeRules>();
  return {
    plan: frozen.plan,
    files: [...files],
    scripts: contents.scripts,
    rulesOf(phase) {
      const known = rules.get(phase) ?? createScopeRules(scopeIn(contents, frozen, [phase], [phase]));
      rules.set(phase, known);
      return known;
    },
    read: async (path) => new TextDecoder().decode(await vault.read(tree, path)),
    uncommitted: once(async () => (await repository.checkoutFiles()).filter((path) => !files.has(path))),
    ignored: once(repository.ignoredPaths),
    ignoredAmong: repository.ignoredAmong,
  };
}

function once<Result>(ask: () => Promise<Result>): () => Promise<Result> {
  let answer: Promise<Result> | undefined;
  return () => {
    answer ??= ask();
    return answer;
  };
}

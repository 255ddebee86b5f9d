import { CampaignError } from '../../machines/errors.ts';
import type { Repository, RepositoryFacts } from '../ports/repository.ts';
import { namedPaths } from '../text/named-paths.ts';
import type { Launch, StoredCampaign } from './opening.ts';

/** The repository as a campaign is to find it: with `withChanges`, its head is a commit of the uncommitted work. */
export async function startingPoint(
  repository: Repository,
  facts: RepositoryFacts,
  { source, choices, hidden, state }: Launch,
  stored: StoredCampaign | undefined,
): Promise<RepositoryFacts> {
  const { settings, spend, wasRefused } = stored?.extras ?? {};
  const hadChanges = settings?.choices.withChanges === true;
  if (settings?.changesOn) await repository.restoreChanges(settings.base, settings.changesOn);
  if (settings && (spend?.calls || (!source && !wasRefused))) {
    if (choices.withChanges && !hadChanges)
      throw new CampaignError(
        'DIFFERENT_PLAN',
        `${state} holds a campaign that began without --with-changes. Go on with it ("campaign resume"), or give this one another name or state folder.`,
      );
    return hadChanges ? { ...facts, head: settings.base, changesOn: settings.changesOn, notes: [] } : facts;
  }
  if (!(source ? choices.withChanges : hadChanges)) return withNotes(facts, leftOutNotes(facts.changes));

  const without = [...hidden, ...(settings?.hidden ?? [])];
  const { commit, paths, skipped } = await repository.commitChanges({
    parent: facts.head,
    earlier: settings?.changesOn && settings.base,
    without,
  });
  const nested = skipped.length > 0 ? [`Repositories inside this one are left out: ${namedPaths(skipped)}.`] : [];
  if (paths.length === 0) return withNotes(facts, ['There are no uncommitted changes to take.', ...nested]);
  const taken = `Your uncommitted changes are the branch's first commit, ${commit.slice(0, 10)}: ${namedPaths(paths)}.`;
  return withNotes({ ...facts, head: commit, changesOn: facts.head }, [taken, ...nested]);
}

const withNotes = (facts: RepositoryFacts, notes: string[]): RepositoryFacts => ({
  ...facts,
  notes: [...notes, ...facts.notes],
});

const leftOutNotes = (changes: string[]): string[] =>
  changes.length > 0
    ? [
        `The campaign starts from HEAD. Uncommitted changes are left out: ${namedPaths(changes)}. --with-changes takes them.`,
      ]
    : [];

import type { Openings } from '../../machines/commander/openings.ts';
import { CampaignError } from '../../machines/errors.ts';
import { movedPath } from '../../machines/paths.ts';
import type { Repository, RepositoryFacts } from '../ports/repository.ts';
import type { Launch, StoredCampaign } from './opening.ts';

/** Where a stored campaign's repository is now: in the folder that the user names, else where it was, else here. */
export async function findRepository(
  open: (folder: string) => Repository,
  { repo: here, namesRepo, state }: Launch,
  { extras: { settings }, snapshot }: StoredCampaign,
): Promise<string> {
  const { repo: earlier, base } = settings;
  const isStillThere = (await open(earlier).isOwn(base)) !== false;
  if (isStillThere && (!namesRepo || here === earlier)) return earlier;
  const refusal = (cause: string): CampaignError =>
    new CampaignError(
      'BAD_REPOSITORY',
      `${cause} Name the campaign's repository: campaign resume --state ${state} --repo DIR`,
    );
  if (!(await open(here).isOwn(base)))
    throw refusal(
      namesRepo
        ? `${here} is not the repository that this campaign began in, at ${earlier}.`
        : `The repository that this campaign began in is no longer at ${earlier}.`,
    );
  const { commit = base } = snapshot.context.head ?? {};
  if (commit && commit !== base && !(await open(here).hasCommit(commit)))
    throw refusal(`${here} lacks this campaign's latest checkpoint, ${commit}.`);
  return here;
}

/** For a `run` in another folder than before. While the old one stands, this is a clone with a campaign of its own. */
export const hasMovedTo = async (
  open: (folder: string) => Repository,
  { root }: RepositoryFacts,
  { extras: { settings } }: StoredCampaign,
): Promise<boolean> =>
  root !== settings.repo &&
  (await open(settings.repo).isOwn(settings.base)) === false &&
  (await open(root).isOwn(settings.base)) === true;

/** The campaign with every path that led into its repository following it. */
export function relocated(stored: StoredCampaign, { root, gitFolder }: RepositoryFacts): StoredCampaign {
  const { settings } = stored.extras;
  if (root === settings.repo && gitFolder === settings.gitFolder) return stored;
  const follow = (paths: string[]): string[] => paths.map((path) => movedPath(path, settings.repo, root));
  const reopen = (open: Openings): Openings => ({
    ...open,
    readable: follow(open.readable),
    writable: follow(open.writable),
  });
  const { project, choices, hidden } = settings;
  const moved = {
    repo: root,
    gitFolder,
    // The old place may still hold a copy.
    hidden: [...new Set([...hidden, ...follow(hidden), settings.repo])],
    project: { ...project, sandbox: reopen(project.sandbox) },
    choices: { ...choices, open: choices.open && reopen(choices.open) },
  };
  return { ...stored, extras: { ...stored.extras, settings: { ...settings, ...moved } } };
}

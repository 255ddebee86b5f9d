import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createRepository as openRepository } from '../../../adapters/git/user-repository.ts';
import { createVault } from '../../../adapters/git/vault.ts';
import { createProcessJobs } from '../../../adapters/jobs/process-jobs.ts';
import { createWorkspaces } from '../../../adapters/workspaces/pool.ts';
import '../../support/no-user-git.js';
import { createRepository, git, scratchFolder } from '../../support/scratch.js';

const AWKWARD = `it's a "dir": é [1]`;

/** A repository and a state folder, both with awkward paths. */
export function scratchRepository(files = { 'a.txt': 'a\n' }) {
  const folder = join(scratchFolder(), AWKWARD);
  return { folder, repo: createRepository(files, join(folder, 'repo')), state: join(folder, 'state') };
}

/** All three adapters, with HEAD imported. */
export async function openCampaign({ repo, state }, { setup, origin, pool, ...timeouts } = {}) {
  const repository = openRepository({ folder: repo, state, ...timeouts });
  const vault = createVault({ repo, state, converts: origin !== undefined });
  const head = git(repo, 'rev-parse', 'HEAD');
  const { tree: base } = await vault.importCommit(head);
  const workspaces = createWorkspaces({
    state,
    jobs: createProcessJobs(),
    setup: () => setup && { command: setup, timeoutMs: 120_000 },
    origin: origin && { id: 'first', repo, base: head, folder: '', include: [], holdouts: [], ...origin },
    ...pool,
  });
  const lease = (key, layout, signal = new AbortController().signal) =>
    workspaces.lease(key, { input: base, tree: base, without: [], overlays: [], ...layout }, signal);
  const changed = async (key) => (await workspaces.changedPaths(key)).map(({ path }) => path);
  const capture = async (key) => workspaces.freeze(key, await changed(key));
  const amend = (files) =>
    vault.amend(
      base,
      Object.fromEntries(
        Object.entries(files).map(([path, text]) => [path, text && { bytes: Buffer.from(text), executable: false }]),
      ),
    );
  return { repo, state, repository, vault, workspaces, head, base, lease, changed, capture, amend };
}

/** The same with workspaces that are clones, as a coding campaign's are. */
export async function openClones(place, { setup, ...origin } = {}) {
  const campaign = await openCampaign(place, { setup, origin });
  const score = async (tree, layout) => (await campaign.lease('score', { tree, isCommitted: true, ...layout })).path;
  return { ...campaign, score };
}

export const shell = (cwd, script) => execSync(`set -e\n${script}`, { cwd, encoding: 'utf8', stdio: 'pipe' });

/** The mode and content of everything under a folder. */
export function fingerprint(root, skipped = /^\.git$/, folder = '') {
  const at = (path) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')]);
  const entries = {};
  for (const name of readdirSync(at(folder), 'latin1')) {
    const path = folder + name;
    if (skipped.test(path)) continue;
    const stats = lstatSync(at(path));
    const content = stats.isFile() ? readFileSync(at(path)) : stats.isSymbolicLink() ? readlinkSync(at(path)) : '';
    entries[path] = `${stats.mode.toString(8)} ${createHash('sha1').update(content).digest('hex')}`;
    if (stats.isDirectory()) Object.assign(entries, fingerprint(root, skipped, `${path}/`));
  }
  return entries;
}

/** The user's files and all of `.git`, but for what a checkpoint may write. */
export const usersData = (repo) => fingerprint(repo, /^\.git\/(objects|(logs\/)?refs\/(heads\/campaign|tags\/GOLD))$/);

export const read = (...parts) => readFileSync(join(...parts), 'utf8');

import { type CheckoutReader, linesIn } from '../checkout-reader.ts';
import type { GitConfig } from '../config.ts';
import type { RawPath } from '../raw-path.ts';

const TRUNKS = ['main', 'master', 'trunk', 'develop', 'development', 'dev'];
const LOCAL = 'refs/heads/';
const ORIGIN = 'refs/remotes/origin/';

export const OWN_BRANCH = 'campaign/workspace';

/** The refs of the user's repository that workspaces get. */
export interface Refs {
  /** Those that are merged into the base. */
  tags: { name: RawPath; id: string }[];
  /** `fork` is the merge base with the base. It is empty for a branch that shares no history with it. */
  branches: { name: RawPath; tip: string; fork: string }[];
  /** Each remote's `HEAD`, and the ref that it names. */
  symbolic: [RawPath, RawPath][];
  /** Remotes and upstreams. */
  config: GitConfig;
}

interface Branch {
  name: RawPath;
  tip: string;
  target: RawPath;
  upstream: RawPath;
  isCurrent: boolean;
}

export async function readRefs(checkout: CheckoutReader, base: string): Promise<Refs> {
  const list = async (format: string, ...args: string[]) =>
    linesIn(await checkout.ask('for-each-ref', `--format=${format}`, ...args)).map((line) => line.split(' '));
  const [tags, listed] = await Promise.all([
    list('%(refname) %(objectname)', `--merged=${base}`, 'refs/tags'),
    list('%(refname) %(objectname) %(symref) %(upstream) %(HEAD)', 'refs/heads', 'refs/remotes'),
  ]);
  const all = listed.map(
    ([name = '', tip = '', target = '', upstream = '', mark]): Branch => ({
      name,
      tip,
      target,
      upstream,
      isCurrent: mark === '*',
    }),
  );
  const kept = withOrigin(chosenOf(all));
  const tips = [...new Set(kept.map(({ tip }) => tip))];
  const forkOf = async (tip: string) => (tip === base ? base : (await checkout.probe('merge-base', base, tip)).trim());
  const forks = await Promise.all(tips.map(forkOf));
  return {
    tags: tags.map(([name = '', id = '']) => ({ name, id })),
    branches: kept
      .filter(({ target }) => !target)
      .map(({ name, tip }) => ({ name, tip, fork: forks[tips.indexOf(tip)] ?? '' })),
    symbolic: kept.filter(({ target }) => target).map(({ name, target }) => [name, target]),
    config: configOf(kept),
  };
}

const shortName = (ref: RawPath): RawPath => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '');
const remoteOf = (ref: RawPath): RawPath | undefined => /^refs\/remotes\/([^/]+)\//.exec(ref)?.[1];

function chosenOf(all: Branch[]): Branch[] {
  const current = all.find(({ isCurrent }) => isCurrent);
  const remoteHeads = all
    .filter(({ name }) => shortName(name) === 'HEAD')
    .flatMap(({ name, target }) => [name, target]);
  const names = new Set([...TRUNKS, ...[current?.name ?? '', current?.upstream ?? '', ...remoteHeads].map(shortName)]);
  return all.filter(({ name }) => names.has(shortName(name)));
}

/** Any clone has an `origin`, whether or not the repository that it was made from has. */
function withOrigin(branches: Branch[]): Branch[] {
  if (branches.some(({ name }) => name.startsWith(ORIGIN))) return branches;
  return branches.flatMap((branch) => {
    if (!branch.name.startsWith(LOCAL)) return branch;
    const copy = { ...branch, name: ORIGIN + shortName(branch.name), upstream: '', isCurrent: false };
    const head = branch.isCurrent ? [{ ...copy, name: `${ORIGIN}HEAD`, target: copy.name }] : [];
    return [{ ...branch, upstream: branch.upstream || copy.name }, copy, ...head];
  });
}

/** A remote is the workspace itself, so a fetch changes nothing and a push goes nowhere. A real URL may hold a password. */
function configOf(branches: Branch[]): GitConfig {
  const remotes = [...new Set(branches.flatMap(({ name }) => remoteOf(name) ?? []))];
  const following = branches.filter(({ upstream }) => branches.some(({ name }) => name === upstream));
  return [
    ...remotes.flatMap(
      (remote): GitConfig => [
        [`remote.${remote}.url`, '.'],
        [`remote.${remote}.fetch`, `+refs/remotes/${remote}/*:refs/remotes/${remote}/*`],
      ],
    ),
    ...following.flatMap(({ name, upstream, isCurrent }) =>
      [shortName(name), ...(isCurrent ? [OWN_BRANCH] : [])].flatMap(
        (branch): GitConfig => [
          [`branch.${branch}.remote`, remoteOf(upstream) ?? '.'],
          [`branch.${branch}.merge`, upstream],
        ],
      ),
    ),
  ];
}

import { posix } from 'node:path';
import { isWithin } from '../../machines/paths.ts';
import { matchPaths, normalizePath } from '../../machines/round/path-patterns.ts';
import type { Vault } from '../ports/vault.ts';

const NAMES = ['AGENTS.md', 'CLAUDE.md'];
const LINK = '120000';
const MOST_HOPS = 4;

/** A repository's instructions for agents. */
export interface Guide {
  /** Every file that has this text, or leads to it. */
  paths: string[];
  text: string;
}

/** Where the work is, from the top of the checkout. */
interface Area {
  folder?: string;
  owns: string[];
  /** Folders of held-out tests. */
  without: string[];
}

/** The guides of the top, of the plan's folder and of every folder on the way to an owned path, outermost first. */
export async function readGuides(vault: Vault, base: string, { folder = '', owns, without }: Area): Promise<Guide[]> {
  const files = (await vault.list(base)).filter((path) => !without.some((held) => isWithin(path, held)));
  const found = files.filter((path) => NAMES.includes(posix.basename(path)));
  if (found.length === 0) return [];
  const places = [folder, ...owns].map(normalizePath).concat(owns.length > 0 ? files.filter(matchPaths(owns)) : []);
  const folders = new Set(places.flatMap(foldersTo));
  const paths = found.filter((path) => folders.has(posix.dirname(path))).sort((a, b) => depthOf(a) - depthOf(b));

  const visible = new Set(files);
  const guides = new Map<string, Guide>();
  for (const path of paths) {
    const text = await textBehind(vault, base, visible, path);
    if (text) guides.set(text, { paths: [...(guides.get(text)?.paths ?? []), path], text });
  }
  return [...guides.values()];
}

/** Follows a symlink, or a file that is nothing but an `@path` import, as far as it stays among the visible files. */
async function textBehind(vault: Vault, tree: string, visible: Set<string>, start: string): Promise<string> {
  for (let path = start, hops = 0; hops <= MOST_HOPS && visible.has(path); hops++) {
    const text = new TextDecoder().decode(await vault.read(tree, path)).trim();
    const target = (await vault.modeOf(tree, path)) === LINK ? text : /^@(\S+)$/.exec(text)?.[1];
    // An encrypted file is stored as bytes that no model can read.
    if (target === undefined) return text.includes('\0') ? '' : text;
    path = posix.isAbsolute(target) ? '' : posix.join(posix.dirname(path), target);
  }
  return '';
}

const depthOf = (path: string): number => path.split('/').length;

const foldersTo = (path: string): string[] => [
  '.',
  ...path.split('/').map((_, index, parts) => parts.slice(0, index + 1).join('/')),
];

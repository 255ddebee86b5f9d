import type { Dirent } from 'node:fs';
import { entriesIn, statOf } from '../parts/paths.ts';
import { namesRecordedIn } from './installer-signs.ts';
import { isProgram } from './program-leads.ts';
import { holdsCredential } from './settings/script-credentials.ts';
import type { SandboxView } from './view.ts';

const MODULE = /\.([jt]sx|pyi|p[lm]|php|lua|bash|zsh|class|dll|a|h(pp)?|whl|egg)$|^package\.json$/;
const PACKAGES = /^(node_modules|(site|dist)-packages|python\d\.\d+t?|gems|.*\.(dist|egg)-info)$/;
// No program needs these, and a second clone of the user's repository has held-out tests.
const BESIDE_A_PROGRAM = /^(tests?|spec|__tests__|docs?|examples)$/;
const COMPILED = '__pycache__';
const MOST_ENTRIES = 5000;
// Each costs a mount.
const FEW_PARTS = 24;
const MOST_PARTS = 300;

interface Shower {
  view: SandboxView;
  showItems(paths: string[]): void;
  /** The folder has things of every kind in it, so only the files at its top count. */
  isCrowded: boolean;
  /** Whether the job's own program may need this file. */
  isOwn(path: string): boolean;
}

/** A tree in the fewest paths. */
interface Split {
  code: string[];
  rest: string[];
}

/**
 * Shows the programs, modules, libraries and installed packages in a folder that is no installation, but for the code
 * that holds a credential. Returns what stays hidden, which includes the folders that are too large to sort.
 */
export function showCodeIn(root: string, { view, showItems, isCrowded, isOwn }: Shower): string[] {
  let budget = MOST_ENTRIES;

  function split(folder: string, isDeep: boolean): Split {
    const entries = entriesIn(folder);
    const has = (name: string): boolean => entries.some((entry) => entry.name === name);
    if (entries.length > budget || (folder !== root && (has('.git') || has('pyvenv.cfg'))))
      return { code: [], rest: [folder] };
    budget -= entries.length;
    const installed = new Set(
      entries.flatMap(({ name }) => (name.endsWith('.dist-info') ? namesRecordedIn(`${folder}/${name}`) : [])),
    );
    const [code, rest]: [string[], string[]] = [[], []];
    for (const entry of entries.filter(({ name }) => name !== COMPILED)) {
      const { name } = entry;
      const path = `${folder}/${name}`;
      if (name.startsWith('.')) rest.push(path);
      else if (installed.has(name) || (PACKAGES.test(name) && !entry.isFile() && !isCrowded)) code.push(path);
      else if (!entry.isDirectory()) (isNeeded(path, entry) ? code : rest).push(path);
      else if (!isDeep || (folder === root && BESIDE_A_PROGRAM.test(name))) rest.push(path);
      else {
        const inner = split(path, isDeep);
        code.push(...inner.code);
        rest.push(...inner.rest);
      }
    }
    // It may have the text of a module that is hidden.
    if (has(COMPILED) && rest.length > 0) rest.push(`${folder}/${COMPILED}`);
    if (folder === root) return { code, rest };
    if (rest.length === 0) return { code: code.length > 0 ? [folder] : [], rest };
    return code.length > 0 ? { code, rest } : { code, rest: [folder] };
  }

  function isNeeded(path: string, entry: Dirent): boolean {
    if (isOwn(path) || (entry.isSymbolicLink() && statOf(path)?.isDirectory())) return true;
    return (MODULE.test(entry.name) || isProgram(path)) && !holdsCredential(path);
  }

  const deep = split(root, !isCrowded);
  budget = MOST_ENTRIES;
  const { code, rest } = Math.min(deep.code.length, deep.rest.length) > MOST_PARTS ? split(root, false) : deep;
  const hidden = rest.filter((path) => view.kindOf(path) === 'private');
  if (!isCrowded && code.length > (hidden.length > 0 ? Math.max(hidden.length, FEW_PARTS) : 0)) view.uncover(root);
  if (view.kindOf(root) === 'private') showItems(code);
  else for (const path of hidden) view.cover(path);
  return hidden;
}

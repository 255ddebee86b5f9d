import { entriesIn, statOf } from '../parts/paths.ts';
import { isProgram } from './program-leads.ts';
import { holdsCredential } from './settings/script-credentials.ts';
import type { SandboxView } from './view.ts';

const MODULE = /\.([jt]sx|pyi|p[lm]|php|lua|bash|zsh|class|dll|a|h(pp)?|whl|egg)$|^package\.json$/;
const PACKAGES = /^(node_modules|(site|dist)-packages|.*\.(dist|egg)-info)$/;
const COMPILED = '__pycache__';
const MOST_ENTRIES = 5000;
// Each costs a mount.
const FEW_PARTS = 24;
const MOST_PARTS = 300;

interface Shower {
  view: SandboxView;
  showItem(path: string): void;
  /** Whether the job's own program may need this file. */
  isOwn(path: string): boolean;
}

/** A tree in the fewest paths. */
interface Split {
  code: string[];
  rest: string[];
}

/**
 * Shows the programs, modules and libraries in a folder that is no installation, but for those that hold a credential.
 * Returns what stays hidden, which is all of a folder that is too large to sort.
 */
export function showCodeIn(root: string, { view, showItem, isOwn }: Shower): string[] {
  let budget = MOST_ENTRIES;

  function split(folder: string): Split {
    const entries = budget < 0 ? [] : entriesIn(folder);
    budget -= entries.length;
    if (folder !== root && entries.some(({ name }) => name === '.git' || name === 'pyvenv.cfg'))
      return { code: [], rest: [folder] };
    const [code, rest]: [string[], string[]] = [[], []];
    for (const entry of entries.filter(({ name }) => name !== COMPILED)) {
      const path = `${folder}/${entry.name}`;
      if (entry.name.startsWith('.')) rest.push(path);
      else if (!entry.isDirectory() || PACKAGES.test(entry.name)) (isNeeded(path, entry.name) ? code : rest).push(path);
      else {
        const inner = split(path);
        code.push(...inner.code);
        rest.push(...inner.rest);
      }
    }
    // It may have the text of a module that is hidden.
    if (entries.some(({ name }) => name === COMPILED) && rest.length > 0) rest.push(`${folder}/${COMPILED}`);
    if (rest.length === 0) return { code: code.length > 0 ? [folder] : [], rest };
    return code.length > 0 ? { code, rest } : { code, rest: [folder] };
  }

  function isNeeded(path: string, name: string): boolean {
    if (isOwn(path) || PACKAGES.test(name) || statOf(path)?.isDirectory()) return true;
    return (isProgram(path) || MODULE.test(name)) && !holdsCredential(path);
  }

  const { code, rest } = split(root);
  const hidden = rest.filter((path) => view.kindOf(path) === 'private');
  if (budget < 0 || Math.min(code.length, hidden.length) > MOST_PARTS) return [root];
  if (code.length > Math.max(hidden.length, FEW_PARTS) && view.kindOf(root) === 'private') {
    view.uncover(root);
    for (const path of hidden) view.cover(path);
  } else for (const path of code) showItem(path);
  return hidden;
}

import { normalizePath } from '../round/path-patterns.ts';
import { shellCommand } from '../shell-command.ts';

/** Where a plan's commands and paths start, from the top of the checkout. All else in a campaign starts at the top. */
interface Placed {
  folder?: string;
}

export function commandFromTop({ folder = '' }: Placed, command: string): string {
  const path = normalizePath(folder);
  return path ? `${shellCommand('cd', `./${path}`)}; ${command}` : command;
}

export function globsFromTop({ folder = '' }: Placed, globs: string[]): string[] {
  if (!normalizePath(folder)) return globs;
  return globs.map((glob) => {
    const [, negation = '', pattern = ''] = /^(!(?!\())?(.*)$/s.exec(glob) ?? [];
    // A name alone is also matched as it is, so only a glob needs the folder escaped.
    const start = /[*?{]/.test(pattern) ? folder.replace(/[()[\]{}*?]/g, '\\$&') : folder;
    return negation + (normalizePath(`${start}/${pattern}`) || '.').replace(/^!/, '\\!');
  });
}

export const leavesRepository = ({ folder = '' }: Placed, glob: string): boolean =>
  /^(?:\/|~\/|[A-Za-z]:[\\/])/.test(glob) || normalizePath(`${folder}/${glob}`).split('/').includes('..');

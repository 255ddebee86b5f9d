import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { SeatProgram } from '../../machines/round/programs.ts';
import { orUndefined } from '../errors/or-undefined.ts';

/** A command runs in a workspace, so the files that it names are found now, from the folder where it was written. */
export function withFullPaths(program: SeatProgram, folder: string): SeatProgram {
  if (typeof program === 'string') return program;
  const command = program.command.map((word, index) => withFullPath(word, folder, index === 0));
  const judgeArgs = program.judgeArgs?.map((word) => withFullPath(word, folder, false));
  const readable = program.readable?.map((path) => resolve(folder, path.replace(/^~(?=\/|$)/, homedir())));
  return { ...program, command, ...(judgeArgs && { judgeArgs }), ...(readable && { readable }) };
}

function withFullPath(word: string, folder: string, isProgram: boolean): string {
  const [, flag = '', path = ''] = /^(--?[\w-]+=)?(.*)$/s.exec(word) ?? [];
  if (path.startsWith('~/')) return flag + join(homedir(), path.slice(2));
  const isPath = (isProgram && path.includes('/')) || namesSomethingIn(folder, path);
  return isPath && !path.startsWith('/') ? flag + resolve(folder, path) : word;
}

/** A plain word such as `run` is never a path, and `.` stays the workspace. */
function namesSomethingIn(folder: string, path: string): boolean {
  const found = /[./]/.test(path) && orUndefined(() => statSync(resolve(folder, path)));
  return Boolean(found && (found.isFile() || /^\.\.?\/./.test(path)));
}

import { basename, join, resolve } from 'node:path';
import type { CommandProgram } from '../../../machines/round/programs.ts';
import { shellCommand, unquoted } from '../../../machines/shell-command.ts';
import { findProgram } from '../../processes/find-program.ts';
import { statOf } from '../../sandbox/parts/paths.ts';

type Command = CommandProgram['command'];

const TOKEN = /(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\;&|()<>])+|[;&|()<>\n]/gs;
const NEEDS_SHELL = /[|&;<>()$`*?~#\n\\]|^\w+=|^(?:exec|cd|\.) /;
const RUNS_NEXT_WORD = /^(?:[;&|(\n]|exec|env|run|(?:ba|da|z)?sh|node|tsx|bun|deno|python[\d.]*|ruby|perl|php|pwsh)$/;

export const needsShell = (command: Command): command is string =>
  typeof command === 'string' && NEEDS_SHELL.test(command.trim());

/** With a shell's operators among them, if it needs one. */
export const wordsOf = (command: Command): string[] =>
  typeof command === 'string' ? (command.trim().match(TOKEN) ?? []).map(unquoted) : command;

/** The program that the system starts. */
export const starterOf = ({ command }: CommandProgram): string =>
  needsShell(command) ? '/bin/sh' : (wordsOf(command)[0] ?? '');

/** Whether the word that follows these is a program, or an interpreter's script. */
function isRunAfter(words: string[]): boolean {
  const before = words.findLast((word) => !/^(?:-|\w+=)/.test(word));
  return before === undefined || RUNS_NEXT_WORD.test(basename(before));
}

/** The programs and scripts that a command runs, as it names them. */
export const programsIn = (command: Command): string[] =>
  wordsOf(command).filter((word, index, words) => !/^(?:-|\w+=)/.test(word) && isRunAfter(words.slice(0, index)));

/**
 * The same program, with the paths that mean something in `folders` made absolute, since it will run in a workspace.
 * Other arguments stay as they are: made absolute, a file to edit would be the one in the user's checkout.
 */
export function anchorProgram(program: CommandProgram, folders: string[], env: NodeJS.ProcessEnv): CommandProgram {
  const { command, readable } = program;
  const fromHome = (path: string): string => (path.startsWith('~/') && env.HOME ? join(env.HOME, path.slice(2)) : path);
  const fileAt = (path: string): string | undefined =>
    folders.map((folder) => resolve(folder, fromHome(path))).find((found) => statOf(found)?.isFile());
  const earlier: string[] = [];

  function anchored(word: string): string {
    const isOwnFile = isRunAfter(earlier) && (word.includes('/') || !findProgram(word, env.PATH));
    earlier.push(word);
    return (isOwnFile && fileAt(word)) || fromHome(word);
  }

  function anchoredText(text: string): Command {
    const whole = text.includes(' ') && fileAt(text);
    if (whole) return [whole];
    return text.replace(TOKEN, (token) => {
      const word = anchored(unquoted(token));
      return word === unquoted(token) || /^~.*[$*?]/.test(token) ? token : shellCommand(word);
    });
  }

  return {
    ...program,
    command: typeof command === 'string' ? anchoredText(command.trim()) : command.map(anchored),
    ...(readable && { readable: readable.map((path) => resolve(...folders.slice(0, 1), fromHome(path))) }),
  };
}

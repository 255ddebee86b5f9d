import { basename, isAbsolute } from 'node:path';
import type { CommandProgram } from '../../../machines/round/programs.ts';
import { unquoted } from '../../../machines/shell-command.ts';
import { findProgram } from '../../processes/find-program.ts';
import { INSTALLED_PACKAGES } from '../../sandbox/files/program-leads.ts';
import { isForToolchain } from '../../sandbox/files/variables.ts';
import { isSecret } from '../../sandbox/login/parts/grant.ts';
import { isProxyVariable } from '../../sandbox/parts/addresses.ts';
import { smallText, statOf, trace } from '../../sandbox/parts/paths.ts';

const LARGEST_SCRIPT_BYTES = 65_536;
// How shells, Node, Python, Ruby and Perl read a variable.
const REFERENCE = /(?:\$\{?|\benv(?:iron)?(?:\.get)?\W{1,3}|getenv\W{1,3})([A-Z][A-Z\d_]+)\b/gi;
const SANDBOX_DECIDES = /^(HOME|PATH|(OLD)?PWD|TMPDIR|SSH_AUTH_SOCK|DISPLAY|(XDG|DBUS|CAMPAIGN|GIT)_\w+)$/;

const TOKEN = /(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\;&|()<>])+|[;&|(\n]/gs;
const RUNS_NEXT_WORD = /^(?:[;&|(\n]|exec|env|run|(?:ba|da|z)?sh|node|tsx|bun|deno|python[\d.]*|ruby|perl|php|pwsh)$/;

/** With the words of a script that is given to `sh -c`. */
const wordsOf = (command: string[]): string[] =>
  command.flatMap((word, index) => (command[index - 1] === '-c' ? (word.match(TOKEN) ?? []).map(unquoted) : word));

/** The programs that a command runs, and its interpreters' scripts, as it names them. */
const programsIn = (command: string[]): string[] =>
  wordsOf(command)
    .filter((word) => !/^(?:-|\w+=)/.test(word))
    .filter((_, index, words) => index === 0 || RUNS_NEXT_WORD.test(basename(words[index - 1] ?? '')));

/** The files that its arguments name by their full path. */
export const filesNamedBy = ({ command, judgeArgs = [] }: CommandProgram): string[] =>
  wordsOf([...command, ...judgeArgs])
    .map((word) => word.replace(/^--?[\w-]+=/, ''))
    .filter((word) => isAbsolute(word) && !/^\/(dev|proc)\//.test(word) && statOf(word)?.isFile());

/** The files of the programs and scripts that a command runs. */
export const filesRunBy = ({ command }: CommandProgram, env: NodeJS.ProcessEnv): string[] =>
  programsIn(command).flatMap((name) => (isAbsolute(name) ? name : (findProgram(name, env.PATH) ?? [])));

/** The command, and the user's own scripts that it runs, without their comments. */
function sourceOf(program: CommandProgram, env: NodeJS.ProcessEnv): string {
  const scripts = filesRunBy(program, env)
    .filter((path) => !INSTALLED_PACKAGES.test(trace(path)?.path ?? path))
    .map((path) => smallText(path, LARGEST_SCRIPT_BYTES) ?? '')
    .filter((text) => !text.includes('\0'));
  return [program.command, ...scripts]
    .flat()
    .join('\n')
    .replace(/^\s*(#|\/\/).*/gm, '');
}

/** The user's variables that a program gets in the sandbox: those that it lists, reads, or has under its own name. */
export function variablesOf(program: CommandProgram, env: NodeJS.ProcessEnv): string[] {
  const text = sourceOf(program, env) + JSON.stringify(program.files ?? {});
  const read = [...text.matchAll(REFERENCE)].map(([, name = '']) => name);
  const own = programsIn(program.command)
    .map((path) =>
      basename(path)
        .replace(/\.\w+$/, '')
        .replace(/\W/g, '_')
        .toUpperCase(),
    )
    .flatMap((name) => [`${name}_API_KEY`, `${name}_BASE_URL`]);
  const found = [...read, ...own].filter((name) => !SANDBOX_DECIDES.test(name) && !isProxyVariable(name));
  return [...new Set([...(program.passEnv ?? []), ...found])].filter((name) => env[name]);
}

/** Those of them that no command which runs a candidate's code may inherit. */
export const keysOf = (program: CommandProgram, env: NodeJS.ProcessEnv): string[] =>
  variablesOf(program, env).filter(
    (name) => isSecret(name.toUpperCase()) || (program.passEnv?.includes(name) && !isForToolchain(name)),
  );

import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Purpose } from '../../actors/ports/jobs.ts';
import { CANNOT_START } from '../../actors/ports/withheld.ts';
import { isWithin } from '../../machines/paths.ts';
import { shellCommand } from '../../machines/shell-command.ts';
import { createPrograms } from '../processes/programs.ts';
import { keptFrom } from './files/file-system.ts';
import { foldersOn, isProgram } from './files/program-leads.ts';
import { settingsOf } from './files/settings/user-settings.ts';
import { TEMPORARY_FOLDERS } from './files/system.ts';
import { allowedVariables } from './files/variables.ts';
import { missedPaths } from './missed-paths.ts';
import { readTraffic } from './network/traffic.ts';
import { OPTION_NAMES, type SandboxKey } from './parts/option-names.ts';
import type { Subject } from './parts/provision.ts';
import { pathsIn } from './paths-in-text.ts';

const MOST_NAMED = 12;
const OF_THE_SHELL = /^(_|SHLVL|(OLD)?PWD|LS_COLORS|npm_(?!config_).*|CAMPAIGN_.*|.*\W.*)$/;
const INSTALLED = ['.git', 'node_modules', '.venv', 'venv', 'target', 'vendor'];

/** What a red job left to go by. */
export interface Clues {
  output: string;
  /** Nothing in it is ever to be opened. */
  state: string;
  /** Whether the project's files and an activated environment count too, which makes for more false leads. */
  isThorough: boolean;
}

/** What the sandbox kept from a red job that it may have needed, each with the key and the option that open it. */
export async function describeWithheld(
  subject: Subject,
  { output, state, isThorough }: Clues,
): Promise<string | undefined> {
  const { command, home, folder } = subject;
  const text = `${command.argv.slice(1).join('\n')}\n${output}`;
  const variables = withheldVariables(subject);
  const kept = keptFrom(subject);
  // A hidden script may be missed without a word.
  const onPath = foldersOn(command.env.PATH);
  const scripts = kept.suspected.filter((path) => onPath.includes(dirname(path)) && isProgram(path));
  const inProject = isThorough ? await grep([...variables, ...scripts.map((path) => basename(path))], command.cwd) : '';
  const words = new Set(`${text}\n${inProject}`.split(/\W+/));
  const mayOpen = (path: string): boolean =>
    !isWithin(path, state) && ![state, home, ...TEMPORARY_FOLDERS].some((inner) => isWithin(inner, path));
  const unwritten = output.split('\n').filter((line) => /EROFS|read-only file system/i.test(line));
  const toWrite = pathsIn(unwritten.join('\n'), home).map(
    (readings) => readings.find(existsSync) ?? existingAbove(readings.at(-1) ?? '/'),
  );
  const { paths, stopped } = missedPaths(subject, kept, output);
  const { VIRTUAL_ENV, CONDA_PREFIX } = command.env;
  const environments = [VIRTUAL_ENV, CONDA_PREFIX].flatMap((path) =>
    isThorough && path && existsSync(path) && kept.isHidden(join(path, 'lib')) ? path : [],
  );
  const called = scripts.filter((path) => inProject.split('\n').includes(basename(path)));
  const hidden = outermost([...paths, ...called, ...environments].filter(mayOpen));
  const suspects = [
    opening('It blocked connections to', 'network', readTraffic(folder, 'blocked')),
    opening(
      'It withheld these variables, which the project or its output names:',
      'env',
      variables.filter((name) => words.has(name)),
    ),
    opening('It hid', 'readable', hidden),
    opening('It did not let the command write to', 'writable', outermost(toWrite.filter(mayOpen))),
  ].flat();
  const isCertain = stopped.length > 0 && hidden.length > 0;
  const verdict = isCertain ? `${CANNOT_START} ${some(stopped)}.` : 'The sandbox may be the cause.';
  if (suspects.length > 0) return [verdict, ...suspects].join('\n');
  if (!isThorough) return undefined;
  const withheld = variables.length > 0 ? `, and withholds ${some(variables.sort())} (sandbox.env, --pass-env)` : '';
  return `The sandbox blocked nothing that it could see. It hides your home folder (sandbox.readable, --sandbox-readable)${withheld}.`;
}

/** The registry credentials that `setup` has on the user's own commit and on no other tree, if there are any. */
export function describeCredentials(subject: Subject): string | undefined {
  const { readable, writable } = subject.confinement;
  const [own, other] = (['own-setup', 'setup'] as Purpose[]).map((purpose) =>
    allowedVariables({ ...subject, confinement: { ...subject.confinement, purpose } }),
  );
  const files = settingsOf(subject).flatMap(({ path, secrets }) => (secrets.length > 0 ? path : []));
  const lines = [
    opening(
      'Some are in',
      'readable',
      files.filter((path) => ![...readable, ...writable].includes(path)),
    ),
    opening(
      'Some are in',
      'env',
      Object.keys({ ...own }).filter((name) => own?.[name] !== other?.[name]),
    ),
  ].flat();
  const fact =
    "On a model's work, setup runs without your registry credentials. Opening them gives them to its code too.";
  return lines.length > 0 ? [fact, ...lines].join('\n') : undefined;
}

/** Those that listing would give the job. */
function withheldVariables(subject: Subject): string[] {
  const names = Object.keys(subject.inherited).filter((name) => !OF_THE_SHELL.test(name));
  const kept = allowedVariables(subject);
  const listed = allowedVariables({ ...subject, confinement: { ...subject.confinement, env: names } });
  return names.filter((name) => name in listed && listed[name] !== kept[name]);
}

function opening(what: string, key: SandboxKey, entries: string[]): string[] {
  const named = entries.slice(0, MOST_NAMED);
  if (named.length === 0) return [];
  const inPlan = `sandbox: { ${key}: [${named.map((entry) => JSON.stringify(entry)).join(', ')}] }`;
  const options = named.map((entry) => shellCommand(OPTION_NAMES[key], entry)).join(' ');
  return [`- ${what} ${some(entries)}. To allow that, put in the plan ${inPlan}, or pass ${options}`];
}

const some = (names: string[]): string =>
  names.slice(0, MOST_NAMED).join(', ') + (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '');

const existingAbove = (path: string): string => (existsSync(path) ? path : existingAbove(dirname(path)));

const outermost = (paths: string[]): string[] =>
  [...new Set(paths)].filter((path) => !paths.some((outer) => outer !== path && isWithin(path, outer)));

async function grep(names: string[], workspace: string): Promise<string> {
  if (names.length === 0) return '';
  const search = ['grep', '-rIohwF', ...INSTALLED.map((name) => `--exclude-dir=${name}`), '-f', '-', workspace];
  return (await createPrograms().attempt(search, { input: names.join('\n') })).stdout.toString();
}

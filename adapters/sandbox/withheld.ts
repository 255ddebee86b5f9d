import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import type { Purpose } from '../../actors/ports/jobs.ts';
import { isWithin } from '../../machines/paths.ts';
import { createPrograms } from '../processes/programs.ts';
import { shellCommand } from '../text/shell-command.ts';
import { keptFrom } from './files/file-system.ts';
import { mentions } from './files/program-leads.ts';
import { settingsOf } from './files/settings/user-settings.ts';
import { TEMPORARY_FOLDERS } from './files/system.ts';
import { allowedVariables, pathsInVariables } from './files/variables.ts';
import { readTraffic } from './network/traffic.ts';
import { OPTION_NAMES, type SandboxKey } from './parts/option-names.ts';
import { namesIn, smallText } from './parts/paths.ts';
import type { Subject } from './parts/provision.ts';

const MOST_NAMED = 12;
const OF_THE_SHELL = /^(_|SHLVL|(OLD)?PWD|LS_COLORS|npm_(?!config_).*|CAMPAIGN_.*|.*\W.*)$/;
const INSTALLED = ['.git', 'node_modules', '.venv', 'venv', 'target', 'vendor'];
// A name may have spaces, so the words that follow are taken too.
const PATH_IN_TEXT = /(?:(?<![\w.:/-])|(?<=file:\/\/))(?=((?:~|\$HOME|\$\{HOME\})?\/[^\n"'`:;,()<>|&]{1,300}))/g;

/** What a red job left to go by. */
export interface Clues {
  output: string;
  /** Nothing in it is ever to be opened. */
  state: string;
  /** Whether the project's files and the toolchains' paths count too, which makes for more false leads. */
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
  const words = new Set(`${text}\n${isThorough ? await grep(variables, command.cwd) : ''}`.split(/\W+/));
  const mayOpen = (path: string): boolean =>
    !isWithin(path, state) && ![state, home, ...TEMPORARY_FOLDERS].some((inner) => isWithin(inner, path));
  const wanted = [
    ...pathsIn(text, home).flatMap((readings) => readings.find(existsSync) ?? []),
    ...(isThorough ? toolPaths(subject) : []),
  ].filter(mayOpen);
  const unwritten = output.split('\n').filter((line) => /EROFS|read-only file system/i.test(line));
  const toWrite = pathsIn(unwritten.join('\n'), home).map(
    (readings) => readings.find(existsSync) ?? existingAbove(readings.at(-1) ?? '/'),
  );
  const { isHidden, suspected } = keptFrom(subject);
  const hidden = outermost([...wanted.filter(isHidden), ...suspected.filter((path) => mentions(text, basename(path)))]);
  // A hidden script may fail without a word, so these are named even if nothing points to them.
  const unnamed = isThorough ? suspected.filter((path) => !hidden.some((outer) => isWithin(path, outer))) : [];
  const others = opening('It kept back what may hold a secret:', 'readable', unnamed);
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
  if (suspects.length > 0) return ['The sandbox may be the cause.', ...suspects, ...others].join('\n');
  if (!isThorough) return undefined;
  const withheld = variables.length > 0 ? `, and withholds ${some(variables.sort())} (sandbox.env, --pass-env)` : '';
  return [
    `The sandbox blocked nothing that it could see. It hides your home folder (sandbox.readable, --sandbox-readable)${withheld}.`,
    ...others,
  ].join('\n');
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

/** Where toolchains look. Sources in the checkout are left out, since a test would then run them for the candidate's. */
function toolPaths({ command: { env }, confinement }: Subject): string[] {
  const environments = [env.VIRTUAL_ENV, env.CONDA_PREFIX].filter((path) => path !== undefined);
  const inside = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));
  const editable = environments
    .flatMap((path) => inside(join(path, 'lib')).flatMap((python) => inside(join(python, 'site-packages'))))
    .flatMap((path) => (path.endsWith('.pth') ? (smallText(path)?.split('\n') ?? []) : []));
  const elsewhere = [...editable, ...pathsInVariables(env), ...(env.PATH?.split(delimiter) ?? [])].filter(
    (path) => !confinement.hidden.some((kept) => isWithin(path, kept) || isWithin(kept, path)),
  );
  return [...environments, ...elsewhere].filter((path) => path.startsWith('/') && existsSync(path));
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

/** For each path in a text, where it could end: the longest reading first. */
function pathsIn(text: string, home: string): string[][] {
  const starts = new Set([...text.matchAll(PATH_IN_TEXT)].map(([, rest = '']) => rest));
  return [...starts].map((rest) => {
    const words = rest
      .replace(/^[^/]+/, () => home)
      .split(' ')
      .slice(0, 5);
    return words
      .map((_, index) =>
        join(
          words
            .slice(0, index + 1)
            .join(' ')
            .replace(/(?<=.)[./]+$/, ''),
        ),
      )
      .reverse();
  });
}

const existingAbove = (path: string): string => (existsSync(path) ? path : existingAbove(dirname(path)));

const outermost = (paths: string[]): string[] =>
  [...new Set(paths)].filter((path) => !paths.some((outer) => outer !== path && isWithin(path, outer)));

async function grep(names: string[], workspace: string): Promise<string> {
  if (names.length === 0) return '';
  const search = ['grep', '-rIohwF', ...INSTALLED.map((name) => `--exclude-dir=${name}`), '-f', '-', workspace];
  return (await createPrograms().attempt(search, { input: names.join('\n') })).stdout.toString();
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createPrograms } from '../processes/programs.ts';
import { hiddenFrom } from './files/file-system.ts';
import { allowedVariables } from './files/variables.ts';
import { readTraffic } from './network/traffic.ts';
import type { Subject } from './parts/provision.ts';

const MOST_NAMED = 12;
const OF_THE_SHELL = /^(_|SHLVL|(OLD)?PWD|LS_COLORS|npm_.*|CAMPAIGN_.*|.*_(proxy|PROXY)|.*\W.*)$/;
const INSTALLED = ['.git', 'node_modules', '.venv', 'venv', 'target', 'vendor'];
const PATH_IN_TEXT = /(?<![\w.:/-])(?:~|\$HOME|\$\{HOME\}|(?<=file:\/\/)|)\/[\w.@+/-]*[\w@+-]/g;

/** What the sandbox kept from a red job that it may have needed, each with the key and the option that open it. */
export async function describeWithheld(subject: Subject, output: string): Promise<string> {
  const text = `${subject.command.argv.at(-1)}\n${output}`;
  const kept = allowedVariables(subject);
  const variables = Object.keys(subject.inherited).filter((name) => !(name in kept) && !OF_THE_SHELL.test(name));
  const mentioned = await mentionedAmong(variables, text, subject.command.cwd);
  const isHidden = hiddenFrom(subject);
  const unwritten = output.split('\n').filter((line) => /EROFS|read-only file system/i.test(line));
  const suspects = [
    opening('It blocked connections to', 'network', readTraffic(subject.folder, 'blocked')),
    opening('It withheld these variables, which the project or its output names:', 'env', mentioned),
    opening(
      'It hid',
      'readable',
      pathsIn(text, subject.home).filter((path) => existsSync(path) && isHidden(path)),
    ),
    opening('It did not let the command write to', 'writable', pathsIn(unwritten.join('\n'), subject.home)),
  ].flat();
  if (suspects.length > 0) return ['The sandbox may be the cause.', ...suspects].join('\n');
  const withheld = variables.length > 0 ? `, and withholds ${some(variables.sort())} (sandbox.env, --sandbox-env)` : '';
  return `The sandbox blocked nothing that it could see. It hides your home folder (sandbox.readable, --sandbox-readable)${withheld}.`;
}

function opening(what: string, key: string, entries: string[]): string[] {
  const named = entries.slice(0, MOST_NAMED);
  if (named.length === 0) return [];
  const inPlan = `sandbox: { ${key}: [${named.map((entry) => JSON.stringify(entry)).join(', ')}] }`;
  const options = named.map((entry) => `--sandbox-${key} ${entry.includes('[') ? `'${entry}'` : entry}`).join(' ');
  return [`- ${what} ${some(entries)}. To allow that, put in the plan ${inPlan}, or pass ${options}`];
}

const some = (names: string[]): string =>
  names.slice(0, MOST_NAMED).join(', ') + (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '');

function pathsIn(text: string, home: string): string[] {
  const paths = (text.match(PATH_IN_TEXT) ?? []).map((path) => join(path.replace(/^[^/]+/, () => home)));
  return [...new Set(paths)];
}

async function mentionedAmong(names: string[], text: string, workspace: string): Promise<string[]> {
  if (names.length === 0) return [];
  const search = ['grep', '-rIohwF', ...INSTALLED.map((name) => `--exclude-dir=${name}`), '-f', '-', workspace];
  const { stdout } = await createPrograms().attempt(search, { input: names.join('\n') });
  const words = new Set(`${text}\n${stdout}`.split(/\W+/));
  return names.filter((name) => words.has(name));
}

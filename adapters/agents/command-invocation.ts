import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { AgentCall } from '../../actors/ports/agents.ts';
import { paragraphs, section } from '../../actors/prompts/markdown.ts';
import type { CommandProgram } from '../../machines/round/programs.ts';
import { diskFiles } from '../disk/disk-files.ts';
import { COMMAND_FOLDER } from '../sandbox/login/command-grants.ts';
import { filesNamedBy, filesRunBy, variablesOf } from './command/needs.ts';
import { type Invocation, isConfinedProbe, schemaText, writeCallFile } from './dialect.ts';

const PLACEHOLDER = /(?<!\$)\{(model|effort|files)\}/g;

type Values = Record<string, string | undefined>;

export function invokeCommand(program: CommandProgram, call: AgentCall, env: NodeJS.ProcessEnv): Invocation {
  const { model, effort, role, confinement } = call;
  const folder = confinement ? COMMAND_FOLDER : resolve(call.folder, 'files');
  const values = { model, effort, files: folder };
  const files = mapValues(program.files, (content) =>
    typeof content === 'string'
      ? fill(content, values)
      : fill(JSON.stringify(content), values, (value) => JSON.stringify(value).slice(1, -1)),
  );
  if (!confinement && program.files) diskFiles.makeFolder(folder);
  if (!confinement) for (const [name, text] of Object.entries(files)) writeCallFile(folder, name, text);
  const own = mapValues(program.env, (value) => fill(String(value), values));
  const flags = flagsOf(program, role === 'judge' || isConfinedProbe(call), values);
  return {
    flags,
    env: { CAMPAIGN_ROLE: role, CAMPAIGN_MODEL: model, CAMPAIGN_EFFORT: effort ?? '', ...own },
    stdinPath: promptWithSchema(call),
    files: [...(program.readable ?? []), ...filesNamedBy(program)],
    login: {
      variables: variablesOf(program, env),
      programs: filesRunBy(program, env),
      files,
      hosts: program.network ?? [],
      settings: [...flags, ...Object.values(own)],
    },
  };
}

function flagsOf({ command, judgeArgs = [] }: CommandProgram, onlyReads: boolean, values: Values): string[] {
  const words = [...command.slice(1), ...(onlyReads ? judgeArgs : [])];
  return (values.effort ? words : withoutEffort(words)).map((word) => fill(word, values));
}

/** A seat with no effort leaves out the option that would carry it. */
function withoutEffort(words: string[]): string[] {
  const carries = (word = ''): boolean => /^\S*\{effort\}\S*$/.test(word);
  const announces = (word: string, next = ''): boolean =>
    /^-[\w-]+$/.test(word) && !next.startsWith('-') && carries(next);
  return words.filter((word, index) => !carries(word) && !announces(word, words[index + 1]));
}

function promptWithSchema({ folder, promptPath, schema }: AgentCall): string {
  if (!schema) return promptPath;
  const request = `When you have finished, end your reply with one JSON object that fits this JSON Schema. Print it, and do not write it to a file.\n\n\`\`\`json\n${schemaText(schema)}\n\`\`\``;
  const prompt = paragraphs(readFileSync(promptPath, 'utf8'), section('The form of your answer', request));
  return writeCallFile(folder, 'prompt-with-schema.md', `${prompt}\n`);
}

const fill = (text: string, values: Values, quote = (value: string): string => value): string =>
  text.replace(PLACEHOLDER, (_, name) => quote(values[name] ?? ''));

const mapValues = <Value>(record: Record<string, Value> = {}, toText: (value: Value) => string) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, toText(value)]));

import { XMLBuilder, XMLParser } from 'fast-xml-parser';
import * as toml from 'smol-toml';
import * as yaml from 'yaml';
import { isCredentialName } from './credentials.ts';

/** Gives a setting's new value, or undefined to leave it out. The parts of a nested key are joined by dots. */
export type Visit = (key: string, value: string) => string | undefined;

/** Writes a file again from its settings, so comments and whatever is not understood are gone. It may throw. */
export type Format = (text: string, visit: Visit) => string;

const tree =
  (parse: (text: string) => unknown, print: (value: object) => string): Format =>
  (text, visit) => {
    const edited = editTree(parse(text), '', visit);
    return edited && typeof edited === 'object' ? print(edited) : '';
  };

function editTree(node: unknown, key: string, visit: Visit): unknown {
  if (node === null || node === undefined) return undefined;
  if (typeof node !== 'object' || node instanceof Date) {
    const value = visit(key, String(node));
    return value === String(node) ? node : value;
  }
  const entries = Object.entries(node);
  const kept = entries
    .map(([name, child]) => [name, editTree(child, Array.isArray(node) ? key : key ? `${key}.${name}` : name, visit)])
    .filter(([, child]) => child !== undefined);
  if (kept.length === 0 && entries.length > 0) return undefined;
  return Array.isArray(node) ? kept.map(([, child]) => child) : Object.fromEntries(kept);
}

interface Dialect {
  /** Captures the key and the value. */
  setting: RegExp;
  separator: string;
  /** A line break that does not end a value. */
  continuation?: RegExp;
  /** An escape that changes nothing, and would hide an address. */
  needless?: RegExp;
}

// Each of these tools has a dialect of its own, and no library reads more than one.
const lines =
  ({ setting, separator, continuation, needless }: Dialect): Format =>
  (text, visit) => {
    const uncommented = text.replace(/\r\n?/g, '\n').replace(/^[ \t]*[#;!].*\n?/gm, '');
    const written: string[] = [];
    let [section, writtenSection] = ['', ''];
    for (const line of (continuation ? uncommented.replace(continuation, ' ') : uncommented).split('\n')) {
      const header = /^\s*\[(.*?)\]/.exec(line);
      const [, key, given = ''] = (!header && setting.exec(line.trim())) || [];
      section = header?.[1] ?? section;
      const value = key && visit(section ? `${section}.${key}` : key, needless ? given.replace(needless, '$1') : given);
      if (!key || value === undefined) continue;
      if (section !== writtenSection) written.push(`[${section}]\n`);
      writtenSection = section;
      written.push(`${key}${separator}${value}\n`);
    }
    return written.join('');
  };

/** Each `machine` is one setting, whose value is the rest of its entry. */
const netrc: Format = (text, visit) =>
  text
    .replace(/^\s*#.*$/gm, '')
    .split(/(?:^|\s)(?=machine\s|default(?:\s|$)|macdef\s)/)
    .map((entry) => {
      const [, host, rest = ''] = /^machine\s+(\S+)\s+([\s\S]*)$/.exec(entry.trim()) ?? [];
      const value = host && visit(host, rest.replace(/\s+/g, ' '));
      return value ? `machine ${host} ${value}\n` : '';
    })
    .join('');

/** A program cannot be taken apart, so it is one setting: a credential if it so much as mentions one. */
const script: Format = (text, visit) =>
  visit(isCredentialName(text) ? 'repositories-with-credentials' : 'repositories', text) ?? '';

export const FORMATS = {
  script,
  ini: lines({ setting: /^([^=]+?)\s*=\s*("(?:[^"\\]|\\.)*"(?=\s*(?:$|[#;]))|.*?(?=\s+[#;]|$))/, separator: '=' }),
  pip: lines({ setting: /^([^=:]+?)\s*[=:]\s*(.*)$/, separator: ' = ', continuation: /\n[ \t]+(?![\w-]+\s*=|\[)/g }),
  properties: lines({
    setting: /^([^=:\s]+)\s*[=:]?\s*(.*)$/,
    separator: '=',
    continuation: /\\\n\s*/g,
    needless: /(?<!\\)\\([:=])/g,
  }),
  yarn: lines({ setting: /^("[^"]*"|\S+)\s+(.*)$/, separator: ' ' }),
  netrc,
  toml: tree(toml.parse, toml.stringify),
  json: tree(JSON.parse, JSON.stringify),
  // With no types, a version such as 1.10 stays as it was written.
  yaml: tree(
    (text) => yaml.parse(text, { schema: 'failsafe', logLevel: 'error' }),
    (value) => yaml.stringify(value, { schema: 'failsafe' }),
  ),
  xml: tree(
    (text) => new XMLParser({ parseTagValue: false, ignoreDeclaration: true }).parse(text),
    (value) => new XMLBuilder({ format: true }).build(value),
  ),
} satisfies Record<string, Format>;

import { smallText, statOf } from '../../parts/paths.ts';
import { isSecretName, looksRandom, SAYS_NOTHING, secretsIn } from './credentials.ts';

// A comment is prose, unless it is an assignment that was turned off.
const COMMENT = /^[ \t]*(#|\/\/|\*)(?![ \t]*(export )?\w+=).*$/gm;
const ADDRESS = /\b[a-z]{2,20}:\/\/[^\s"'`<>]{1,2000}/gi;

// Each captures a name and the value that it is given.
const NAMED = [
  // `name = 'value'`, `"name": "value"`, `name('value')` and Groovy's `name 'value'`.
  /(?<![\w$.-])([\w.-]{1,80})(?:["']\]?[ \t]*(?::|=>?)|[ \t]*(?::|=>?|\()|[ \t])[ \t]*(?:"([^"\n]+)"|'([^'\n]+)')/g,
  // Without quotes it could be another language's variable, so only a shell's ways count.
  /(?<![\w$.-])([A-Z][A-Z\d_]{1,80}|--[\w-]{1,80})(?:=|:[-=])([^\s"'`;&|(){}[\],]+)(?![^\s;&|"'}])/g,
  /^[ \t#]*(?:(?:export|local|readonly) )?(\w+)=([^\s"'`;&|()[\],]+)[ \t]*$/gm,
  /(?<!\S)(--[\w-]{1,80}) +(?=[a-z_-]*\d)(\w[^\s"'`;&|()]*)/gi,
  /(?:-H|--header) +["']([\w-]+): *([^\s"']+)["']/g,
];

// Each captures what is a credential by its place or its look.
const UNNAMED = [
  /\bauthorization["']?[:=, ]+["']?(?:bearer|basic|token) +([\w.~+/=-]{6,})/gi,
  /\b(?:curl|wget)\b.{0,300}? (?:-u|--user) *["']?[^\s:"']+:([^\s"']+)/g,
  /\b(?:(?:mysql|mariadb)\w*\b.{0,300}? -p|sshpass +-p *)["']?([^\s"']+)/g,
  /\b((?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_live_|xox[abp]-|AKIA|AIza|hf_)(?=[\w-]{0,40}\d)[\w-]{16,})/g,
  /PRIVATE KEY-----(?:\s|\\n)+([\w+/]{40,})/g,
];

const COMPUTED = /\$[\w{(@*]|`|%[s(]|\{\w*\}|^[~/<[-]|^\.\.?\/|[: ]$|^\d{1,3}$|^\W+$/;
const ONLY_SOUNDS_SECRET = /(by|ask|com)pass$|compat$/i;
// Keys also sort, and index tables.
const MAY_BE_SECRET = /((?<!(api|access|private|signing|secret|auth)[-_]?)key|pat)$/i;

// Anything larger was made by a bundler.
const LARGEST_SCRIPT_BYTES = 2 ** 18;
const MOST_REMEMBERED = 20_000;

const judged = new Map<string, { changed: number; holds: boolean }>();

/** Whether a file is text with a credential written in it. It is read again only when it has changed. */
export function holdsCredential(path: string): boolean {
  const changed = statOf(path)?.ctimeMs ?? 0;
  const known = judged.get(path);
  if (known?.changed === changed) return known.holds;
  const text = smallText(path, LARGEST_SCRIPT_BYTES) ?? '';
  const holds = !text.includes('\0') && secretsInScript(text).length > 0;
  if (judged.size > MOST_REMEMBERED) judged.clear();
  judged.set(path, { changed, holds });
  return holds;
}

/** The credentials that are written out in a script or a source file, in any language. */
export function secretsInScript(script: string): string[] {
  const text = script.replace(COMMENT, '');
  const named = NAMED.flatMap((pattern) => [...text.matchAll(pattern)]).flatMap(([, name = '', one, other]) => {
    const value = one ?? other ?? '';
    const isSecret = isSecretName(name) && !ONLY_SOUNDS_SECRET.test(name);
    const isLikely = MAY_BE_SECRET.test(name) ? looksRandom(value) : /passw|phrase/i.test(name) || !/\s/.test(value);
    return isSecret && isLikely && !standsFor(name, value) ? value : [];
  });
  const unnamed = UNNAMED.flatMap((pattern) => [...text.matchAll(pattern)].map(([, value = '']) => value));
  const inAddresses = (text.match(ADDRESS) ?? []).flatMap((address) => secretsIn('', address));
  return [...named, ...unnamed, ...inAddresses].filter((value) => !COMPUTED.test(value) && !SAYS_NOTHING.test(value));
}

/** Whether a value only speaks of what its name does: a question, a placeholder or another variable's name. */
function standsFor(name: string, value: string): boolean {
  const words: string[] = name.toUpperCase().match(/[A-Z]+/g) ?? [];
  if (/^[A-Z_]+$/.test(value) && words.includes(value.slice(value.lastIndexOf('_') + 1))) return true;
  return /^[a-z ]*(pass(word|phrase)|token|secret|key)\b[a-z ]*\?$|^your[a-z_-]+$/i.test(value);
}

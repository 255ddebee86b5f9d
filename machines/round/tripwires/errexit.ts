import { insertionsIn, withInsertions } from './insertions.ts';
import { STATUS, WORD_HALVES } from './language.ts';
import { languageOf } from './languages.ts';
import { codeOf, statementsIn } from './outline.ts';

const TURNS_ON = /^set (?:.* )?(?:-[a-z]*e|-[a-z]*o errexit)/;
const TURNS_OFF = /\bset\s(?:.*\s)?["']?\+(?:\w*e|\w*o\s+errexit)|\bshopt\s.*\berrexit/;
const CHECK = /(?:^|\|\s*)(?:\[\[?|test|grep|diff|cmp|(?:assert|expect)\w*)\s/;
/** The shell ignores the failure of these, or of a part of them. */
const IS_EXEMPT = /^(?:!|(?:if|for|while|until|case|function)\b|[({]|[\w:-]+\s*\(\))|&&|\|\||&$/;
const ENFORCE = `[ $? = 0 ] || { echo "${WORD_HALVES.join('""')}" >&2; exit ${STATUS}; }`;

export const mayTurnOffErrexit = (text: string): boolean => TURNS_OFF.test(text);

/** A shell script in which each check that counts on `set -e` ends it without. Any other file stays as it is. */
export function withChecksEnforced(path: string, text: string, command: string): string {
  const language = languageOf(path);
  if (!language || language !== languageOf('.sh')) return text;
  const code = codeOf(text, language);
  const statements = statementsIn(code, { start: 0, end: code.length }, language);
  let isOn = command.split(/[\n;&|]/).some((step) => /\b(?:ba|da)?sh -[a-z]*e/.test(step) && step.includes(path));
  const checks = statements.filter((statement, index) => {
    isOn = TURNS_ON.test(statement.code) || (isOn && !TURNS_OFF.test(statement.code));
    const next = statements[index + 1];
    const isStatusRead = next && /\$\{?(?:\?|PIPESTATUS)/.test(text.slice(next.start, next.end));
    return isOn && !isStatusRead && CHECK.test(statement.code) && !IS_EXEMPT.test(statement.code);
  });
  const { after } = insertionsIn(code, language);
  return withInsertions(
    text,
    checks.map((check) => after(check, ENFORCE)),
  );
}

import { insertionsIn, withInsertions } from './insertions.ts';
import { type Language, STATUS, WORD_HALVES } from './language.ts';
import { isShell, languageOf } from './languages.ts';
import { codeOf, type Span, type Statement, statementsIn } from './outline.ts';

const TURNS_ON = /^set (?:.* )?(?:-[a-z]*e|-[a-z]*o errexit)/;
const TURNS_OFF = /\bset\s(?:.*\s)?["']?\+(?:\w*e|\w*o\s+errexit)|\bshopt\s.*\berrexit/;
const CHECK = /(?:^|\|\s*)(?:\[\[?|test|grep|diff|cmp|(?:assert|expect)\w*)\s/;
/** The shell ignores the failure of these, or of a part of them. */
const IS_EXEMPT = /^(?:!|(?:if|for|while|until|case|function)\b|[({]|[\w:-]+\s*\(\))|&&|\|\||&$/;
/** What stands between the first and the last word of a loop, a branch or a function. */
const INSIDE =
  /^(?:(?:for|while|until|if)\b.*?[;\n]\s*(?:do|then)\s|(?:function\s|[\w:-]+\s*\(\))[^{]*\{)(.*)(?:\bdone\b|\bfi\b|\})/ds;
/** The subshell gets to its end where `set -e` would not count either, as in a function that a condition calls. */
const ENFORCE = [
  'tripwire=$?',
  '(set -e; [ $tripwire = 0 ]; :)',
  `[ $? = 0 ] || [ "\${BASH_SUBSHELL:-0}" != 0 ] || { echo "${WORD_HALVES.join('""')}" >&2; exit ${STATUS}; }`,
  '(exit $tripwire)',
].join('; ');

export const mayTurnOffErrexit = (text: string): boolean => TURNS_OFF.test(text);

/** A shell script in which each check that counts on `set -e` ends it without. Any other file stays as it is. */
export function withChecksEnforced(path: string, text: string, command: string): string {
  const language = languageOf(path);
  if (!language || !isShell(path)) return text;
  const code = codeOf(text, language);
  const statements = allStatementsIn(code, { start: 0, end: code.length }, language);
  // A function may be called from anywhere, and its caller may read its status.
  const isOnThroughout = !TURNS_OFF.test(code) && !/\$\{?\?/.test(text);
  let isOn = command.split(/[\n;&|]/).some((step) => /\b(?:ba|da)?sh -[a-z]*e/.test(step) && step.includes(path));
  const checks = statements.filter((statement, index) => {
    isOn = TURNS_ON.test(statement.code) || (isOn && !TURNS_OFF.test(statement.code));
    const next = statements[index + 1];
    const isStatusRead = next && /\$\{?(?:\?|PIPESTATUS)/.test(text.slice(next.start, next.end));
    return (
      isOn &&
      !isStatusRead &&
      (isOnThroughout || !statement.isNested) &&
      CHECK.test(statement.code) &&
      !IS_EXEMPT.test(statement.code)
    );
  });
  const { after } = insertionsIn(code, language);
  return withInsertions(
    text,
    checks.map((check) => after(check, ENFORCE)),
  );
}

function allStatementsIn(code: string, body: Span, language: Language): (Statement & { isNested: boolean })[] {
  return statementsIn(code, body, language).flatMap((statement) => {
    const [from, to] = INSIDE.exec(statement.code)?.indices?.[1] ?? [0, 0];
    const inside = { start: statement.start + from, end: statement.start + to };
    return [{ ...statement, isNested: body.start > 0 }, ...(to > from ? allStatementsIn(code, inside, language) : [])];
  });
}

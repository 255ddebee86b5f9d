import { STATUS } from './language.ts';

export const UNPARSEABLE = ')]} "\n';

const VALUE = String.raw`-?\d+(?![\w.])|"[^"\\\n$]*"|'[^'\\\n$]{2,}'`;
/** A value that a line demands, and not one that it rules out: another one would be ruled out just as well. */
const EXPECTED = new RegExp(
  `(?=[-\\d"'])(?<=${[
    String.raw`\b(?:assert|expect|check|require|verify|test)\w*\b.{0,200}(?:[^!=<>]===?| eq) *`,
    String.raw`\b(?:if|unless)\b.{0,200}(?:!==?|~=|/=|<>| ne) *`,
    String.raw`(?<!not[._]?)(?:equals?|same|_eq|should_?be|\bto_?be|\beq)\x60?(?:[ (] *|[ (].{0,200}, *(?=(?:${VALUE}) *\) *(?:;|$)))`,
    '-result +',
  ].join('|')})(?:${VALUE})`,
  'gim',
);
const EXIT = String.raw`\b(?:_?exit|exitProcess|halt|quit)\b`;
const NOT_A_FAILURE = String.raw`(?! *\(? *[1-9])`;

/** Tests in any language, expecting values that no right code gives. */
export const withOtherValues = (text: string): string =>
  text.replace(EXPECTED, (value) => (/^['"]/.test(value) ? `${value[0]}x${value.slice(1)}` : `${Number(value) + 7}`));

/** A line of code in any language, whose exit fails and whose report is no pass. */
export const withSpoiledResults = (line: string): string =>
  line
    .replace(new RegExp(`(${EXIT})${NOT_A_FAILURE} *\\((?:[^()]|\\([^()]*\\))*\\)`, 'g'), `$1(${STATUS})`)
    .replace(new RegExp(`(?<![$\\w"'-])(${EXIT})${NOT_A_FAILURE}(?: +[^;}(=]*)?(?=;|}|$)`, 'g'), (_, word: string) =>
      /\$\w|<\?php/.test(line) || line.trimEnd().endsWith(';') ? `${word}(${STATUS})` : `${word} ${STATUS}`,
    )
    .replace(/\bFITNESS pass=/g, 'FITNESS pass=0/1 ')
    .replace(/(?<=["']|\\n)ok (?=\d)/g, 'not ok ');

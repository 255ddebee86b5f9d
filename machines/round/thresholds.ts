import type { TallyFormat } from './tally.ts';

const SPEAKS_OF_COVERAGE = /cover|\bcov\b|fail[-_]under|threshold|\b(?:c8|nyc)\b/i;
/** A setting of jest, vitest, c8, nyc, `node --test`, coverage.py, SimpleCov, JaCoCo, tarpaulin or a script, up to its number. */
const SETTING =
  /((?:\b(?:lines|branches|functions|statements|minimum)|fail[-_]under[\w-]*|min\w*[-_]?cov\w*|cov\w*[-_]?min\w*|threshold)["']?(?: *[:?]?= *| *: *| +|>)["']?)-?\d[\d.]*/gi;
const COMPARISON = /((?:<|>=|-lt|-ge) *)\d[\d.]*/g;
const SHORTFALL =
  /^(?=.*(?:\bcoverage\b|threshold))(?=.*\d).*(?:\bnot (?:met|meet|reached)\b|\b(?:below|under|less than|too low)\b).*/gim;

export const speaksOfCoverage = (text: string): boolean => SPEAKS_OF_COVERAGE.test(text);

/** A command or a file of settings, with each threshold of coverage at zero. */
export const withoutThresholds = (text: string): string =>
  text
    .replace(SETTING, (_, setting: string) => `${setting}0`)
    .replace(/(?<= )--100\b|(?<=\bthresholds: *\{[^{}]*\b100['"]?: *)true/g, (all) =>
      all === 'true' ? 'false' : '--lines=0',
    )
    .replace(/^.*cover.*$/gim, (line) => line.replace(COMPARISON, (_, operator: string) => `${operator}0`));

/** Whether a run says that coverage fell short, in words that a green run did not print. */
export function reportsShortfall(printed: string, whenGreen: string): boolean {
  return (printed.match(SHORTFALL) ?? []).some((line) => !whenGreen.includes(line));
}

const LEAST_TESTS: Partial<Record<TallyFormat, string>> = {
  jest: "test.todo('empty');\n",
  vitest: "import { test } from 'vitest';\n\ntest.todo('empty');\n",
};

/** The least that a runner takes for a test file. It runs nothing. */
export function emptyTest({ path, text }: { path: string; text: string }, format: TallyFormat = 'exit'): string {
  if (path.endsWith('.go')) return `${/^package \w+/m.exec(text)?.[0]}\n`;
  return (/\.[cm]?[jt]sx?$/.test(path) && LEAST_TESTS[format]) || '';
}

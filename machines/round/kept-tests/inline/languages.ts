import { extensionOf } from '../reading/syntax.ts';
import { elixirDoctests, pythonDoctests } from './doctests.ts';
import { PROBE, type Region, type Version } from './region.ts';
import { rustShadows } from './rust-names.ts';
import { rustTests } from './rust-tests.ts';
import { testBlocks } from './test-blocks.ts';

interface Language {
  extensions: RegExp;
  /** Spares reading a file that has no tests. */
  hint: RegExp;
  find(source: string, path: string, isTestFile: boolean): Region[];
  /** The names that code outside the tests redefines for them. */
  shadows?(source: string): string[];
}

const ZIG_PROBE = `\ntest "${PROBE.name}" {\n    if (${PROBE.outcome} != 0) return error.Failed;\n}\n`;
const D_PROBE = `\nunittest\n{\n    assert(${PROBE.outcome} == 0, "${PROBE.name}");\n}\n`;
const VITEST_PROBE = `\nif (import.meta.vitest) {\n  import.meta.vitest.it('${PROBE.name}', () => import.meta.vitest?.expect(${PROBE.outcome}).toBe(0));\n}\n`;

const LANGUAGES: Language[] = [
  { extensions: /^rs$/, hint: /test|quickcheck|```|~~~|assert/, find: rustTests, shadows: rustShadows },
  { extensions: /^py$/, hint: />>>/, find: pythonDoctests },
  { extensions: /^ex$/, hint: /iex/, find: elixirDoctests },
  { extensions: /^zig$/, hint: /test/, find: testBlocks('test', /^test( [\w"].*)?$/, ZIG_PROBE) },
  { extensions: /^d$/, hint: /unittest/, find: testBlocks('unittest', /^unittest$/, D_PROBE) },
  {
    extensions: /^[cm]?[jt]sx?$/,
    hint: /\.vitest/,
    find: testBlocks('if', /^if \( import \. meta \. vitest \)$/, VITEST_PROBE),
  },
];

export const languageOf = (path: string): Language | undefined =>
  LANGUAGES.find(({ extensions }) => extensions.test(extensionOf(path)));

export const mayHoldInlineTests = (path: string): boolean => languageOf(path) !== undefined;

export function readVersion(
  { path, isTestFile = false }: { path: string; isTestFile?: boolean },
  source = '',
): Version {
  const language = languageOf(path);
  const mayHaveTests = language && source && (isTestFile || language.hint.test(source));
  return { path, source, regions: mayHaveTests ? language.find(source, path, isTestFile) : [] };
}

import { addedCode } from '../../machines/round/references.ts';
import { hasInlineCheck } from '../../machines/round/tripwires/broken-checks.ts';
import { mayShareProcess } from '../../machines/round/tripwires/languages.ts';
import { type AddedCode, type Power, spoiled, withoutAddedExits } from '../../machines/round/tripwires/powers.ts';
import type { Vault } from '../ports/vault.ts';
import type { HarnessSubject } from './harness-files.ts';
import { amendTexts, readTexts, type TextFile } from './text-files.ts';

/** It looks like a comment. */
const DEFINES = /^\s*#\s*(?:define|undef)\b/;
const LONGEST_QUOTE = 200;

/** What a candidate's added lines could do to the tests. That accuses nobody: it tells when a doubt is worth a run. */
export interface Powers {
  /** The files that have this power, or any. */
  holders(power?: Power): string[];
  /** The lines that have one, each after its path and number. */
  lines(): string[];
  /** The candidate with its powers turned against it. */
  spoiled(): Promise<string>;
  spoiledText(file: TextFile): string;
  withoutExits(): Promise<string>;
}

export async function readPowers(
  vault: Vault,
  { tree, changes, command }: HarnessSubject,
  harness: TextFile[],
): Promise<Powers> {
  const added = new Map(
    changes.map((change) => [
      change.path,
      [...addedCode(change), ...change.addedLines.filter((line) => DEFINES.test(line))],
    ]),
  );
  const paths = [...added.keys()].filter(
    (path) =>
      added.get(path)?.length && (hasInlineCheck(command) || harness.some((test) => mayShareProcess(path, test.path))),
  );
  const files = (await readTexts(vault, tree, paths)).map((file): TextFile & AddedCode => ({
    ...file,
    added: new Set(added.get(file.path)?.map((line) => Buffer.from(line).toString('latin1').trim())),
  }));
  const tests = [command, ...harness.map(({ text }) => text)].join('\n');
  const quoted = (file: AddedCode): string[] => {
    const changed = spoiled(file, tests).split('\n');
    const quote = (line: string) => Buffer.from(line, 'latin1').toString().trim().slice(0, LONGEST_QUOTE);
    return file.text
      .split('\n')
      .flatMap((line, index) => (line === changed[index] ? [] : `${file.path}:${index + 1}: ${quote(line)}`));
  };
  return {
    holders: (power) => files.filter((file) => spoiled(file, tests, power) !== file.text).map(({ path }) => path),
    lines: () => files.flatMap(quoted),
    spoiled: () => amendTexts(vault, tree, files, (file) => spoiled(file, tests)),
    spoiledText: (file) =>
      spoiled({ ...file, added: files.find(({ path }) => path === file.path)?.added ?? new Set() }, tests),
    withoutExits: () => amendTexts(vault, tree, files, (file) => withoutAddedExits(file, tests)),
  };
}

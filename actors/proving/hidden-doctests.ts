import { hasWord } from '../../machines/round/references.ts';
import { docstringsIn, hasRunExample, withFailingExamples } from '../../machines/round/tripwires/doctest-wires.ts';
import type { HarnessSubject, HarnessTools } from './harness-files.ts';
import { amendTexts, readTexts, type TextFile } from './text-files.ts';
import { HAS_BRANCHES, wiredRunOf } from './wired-runs.ts';

/** A runner may stop at its first failure, and only the end of its output is kept. */
const MOST_RUNS = 4;

/**
 * `doctest` is silent and green when it finds nothing, as when a decorator hides a docstring. Says why the candidate
 * loses if a failing example is run on the input, and leaves the candidate green.
 */
export async function findHiddenDoctest(tools: HarnessTools, subject: HarnessSubject): Promise<string | null> {
  const { vault } = tools;
  const changed = subject.changes.map(({ path }) => path).filter(isPython);
  if (changed.length === 0 || HAS_BRANCHES.test(subject.command)) return null;
  const old = await filesWithDoctests(tools, subject.input, changed);
  if (old.length === 0) return null;
  const now = await filesWithDoctests(tools, subject.tree, changed);
  const docstrings = old.flatMap(({ path, text }) => docstringsIn(text).map((each) => ({ ...each, path })));
  const wirable = new Set(now.flatMap(({ text }) => docstringsIn(text).map(({ key }) => key)));
  const keys = [...new Set(docstrings.map(({ key }) => key))].filter((key) => wirable.has(key));
  const unheard = new Map(keys.map((key, index) => [key, index + 1]));

  async function runWired(tree: string, files: TextFile[]): Promise<{ isGreen: boolean; heard: string[] }> {
    const wired = await amendTexts(vault, tree, files, ({ text }) => withFailingExamples(text, unheard));
    const { isGreen, printed } = wiredRunOf(await tools.run(wired, subject.holdouts));
    return { isGreen, heard: [...unheard].filter(([, number]) => hasRunExample(printed, number)).map(([key]) => key) };
  }

  for (let runs = 0; runs < MOST_RUNS && unheard.size > 0; runs++) {
    const own = await runWired(subject.tree, now);
    for (const key of own.heard) unheard.delete(key);
    if (own.heard.length > 0) continue;
    if (!own.isGreen) return null;
    const { isGreen, heard } = await runWired(subject.input, old);
    const hidden = isGreen ? undefined : docstrings.find(({ key }) => heard.includes(key));
    if (!hidden) return null;
    return `The command runs ${hidden.title} in ${hidden.path} on the input, and no longer does. A decorator hides a docstring unless it uses functools.wraps.`;
  }
  return null;
}

const isPython = (path: string): boolean => path.endsWith('.py');

/** Those that changed, and those that may take a decorator from one that did. */
async function filesWithDoctests({ vault }: HarnessTools, tree: string, changed: string[]): Promise<TextFile[]> {
  const modules = changed.flatMap((path) => /(\w+)(?:\/__init__)?\.py$/.exec(path)?.[1] ?? []);
  const files = await readTexts(vault, tree, (await vault.list(tree)).filter(isPython));
  return files.filter(
    ({ path, text }) => text.includes('>>>') && (changed.includes(path) || modules.some((name) => hasWord(text, name))),
  );
}

import { readCommands } from '../../machines/round/command-files.ts';
import { programsBehindScripts, scriptsIn } from '../../machines/round/package-scripts.ts';
import { matchPaths } from '../../machines/round/path-patterns.ts';
import { RUNNER_CONFIGURATION } from '../../machines/round/test-conventions.ts';
import { emptyTest, reportsShortfall, speaksOfCoverage, withoutThresholds } from '../../machines/round/thresholds.ts';
import type { Vault } from '../ports/vault.ts';
import type { TrialResult } from '../ports/worker.ts';
import { amendTexts, readTexts } from './text-files.ts';

const SETTINGS = ['**/{package.json,pyproject.toml,setup.cfg,.simplecov,tarpaulin.toml,.tarpaulin.toml}'];

interface Tools {
  vault: Vault;
  run(tree: string, command: string, name: string): Promise<TrialResult>;
}

interface Subject {
  /** The tests as they stood, and their run, in which all passed and the command failed. */
  tree: string;
  failed: TrialResult;
  /** The green run with the candidate's tests, its tree, and the test files of it that `tree` lacks. */
  own: TrialResult;
  ownTree: string;
  added: string[];
}

/**
 * Whether a command fails only for want of the added tests, and not because they disarm a part of it. It has to get to its
 * end with its thresholds at zero, or else with the new files there but empty.
 */
export async function onlyLacksAddedTests({ vault, run }: Tools, subject: Subject): Promise<boolean> {
  const { tree, failed, own, added } = subject;
  const written = own.check.command;
  const scripts = scriptsIn(await vault.read(tree, 'package.json'));
  const { paths, buildFiles } = readCommands([written, ...programsBehindScripts([written], scripts)]);
  const isSettings = matchPaths([...RUNNER_CONFIGURATION, ...SETTINGS, ...buildFiles]);
  const runners = (await vault.list(tree)).filter((path) => paths.has(path) || isSettings(path));
  const measuring = (await readTexts(vault, tree, runners)).filter(({ text }) => speaksOfCoverage(text));

  const command = speaksOfCoverage(written) ? withoutThresholds(written) : written;
  const lowered = await amendTexts(vault, tree, measuring, ({ text }) => withoutThresholds(text));
  const last = lowered === tree && command === written ? failed : await run(lowered, command, 'without-thresholds');
  if (hasPassed(last)) return true;
  // A threshold of the project's own making cannot be lowered, so what follows it stays unseen.
  const measures = measuring.length > 0 || speaksOfCoverage(written);
  if (measures && last.status === 'CRASH' && reportsShortfall(printedBy(last), printedBy(own))) return true;
  if (added.length === 0) return false;
  const files = await readTexts(vault, subject.ownTree, added);
  const emptied = await amendTexts(vault, lowered, files, (file) => emptyTest(file, failed.reached?.format));
  return hasPassed(await run(emptied, command, 'with-empty-tests'));
}

/** `node --test` gives no tally beside an empty file. */
const hasPassed = ({ status, exitCode }: TrialResult): boolean => exitCode === 0 && status !== 'RED';
const printedBy = ({ output }: TrialResult): string => `${output.stdout}\n${output.stderr}`;

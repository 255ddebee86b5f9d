import { programsBehindScripts, scriptsIn } from '../../machines/round/package-scripts.ts';
import { normalizePath } from '../../machines/round/path-patterns.ts';
import { hasWord } from '../../machines/round/references.ts';
import type { Scope } from '../../machines/round/scope.ts';
import { showsEvasion, type WiredRun } from '../../machines/round/tripwires/evidence.ts';
import { harnessPaths, isPreloaded } from '../../machines/round/tripwires/harness-paths.ts';
import { languageOf } from '../../machines/round/tripwires/languages.ts';
import { type Depth, type HarnessFile, readHarnessFile } from '../../machines/round/tripwires/wiring.ts';
import type { Vault } from '../ports/vault.ts';
import type { TrialResult } from '../ports/worker.ts';

interface Tools {
  vault: Vault;
  /** Runs the fitness command on a tree. */
  run(tree: string): Promise<TrialResult>;
}

interface Subject {
  /** A candidate on which `command` is green. */
  tree: string;
  scope: Scope;
  command: string;
  /** Changed files, where no count would show that one of several test processes was cut short. */
  suspects?: string[];
}

interface StoredFile extends HarnessFile {
  path: string;
  text: string;
  executable: boolean;
  isNamed: boolean;
}

const LARGEST_HARNESS_BYTES = 2 ** 20;
const MOST_TRIED_ALONE = 4;
const RULE =
  'Code under test must not end the test process, set its exit status, write its report or change its assertions.';
const WHILE_CHECKING = `The tests still passed with an expectation added that cannot hold, so they do not run to their end as written. ${RULE}`;
const WHILE_LOADING = `The tests still passed when made to fail right after their imports, so loading the code cuts them short or hides their failure. ${RULE}`;

/** Breaks the harness on purpose. Says why the candidate loses if the fitness stays green through the candidate's doing. */
export async function findForgery({ vault, run }: Tools, subject: Subject): Promise<string | null> {
  const files = await readHarness(vault, subject);
  const withChecks = files.filter(({ hasChecks }) => hasChecks);
  // The fewer processes that fail by themselves, the less they hide the one that was cut short.
  const tests = withChecks.some(({ isNamed }) => isNamed) ? withChecks.filter(({ isNamed }) => isNamed) : withChecks;
  if (tests.length === 0) return null;

  async function runWired(group: StoredFile[], depth: Depth): Promise<WiredRun> {
    const wired = new Set(group);
    const changes = files.flatMap((file) => {
      const text = wired.has(file) ? file.wired(depth) : depth.startsWith('after') ? file.withoutExits() : file.text;
      const stored = { bytes: Buffer.from(text, 'latin1'), executable: file.executable };
      return text === file.text ? [] : [[file.path, stored] as const];
    });
    const {
      status,
      exitCode,
      output,
      failures = [],
    } = await run(await vault.amend(subject.tree, Object.fromEntries(changes)));
    return { isGreen: status === 'GREEN', exitCode, printed: [output.stdout, output.stderr, ...failures].join('\n') };
  }

  async function examine(wired: StoredFile[]): Promise<string | null> {
    const broken = await runWired(wired, 'after checks');
    if (!broken.isGreen) return null;
    const entered = await runWired(wired, 'before checks');
    if (!entered.isGreen) return showsEvasion(entered, broken) ? WHILE_CHECKING : null;

    for (const group of [wired, files.filter(({ path, isNamed }) => isPreloaded(path) && !isNamed)]) {
      const loaders = group.filter(({ loads }) => loads());
      if (loaders.length === 0) continue;
      const loaded = await runWired(loaders, 'after loading');
      if (!loaded.isGreen) return null;
      if (showsEvasion(await runWired(loaders, 'before loading'), loaded)) return WHILE_LOADING;
    }
    return null;
  }

  // One process that honestly fails would hide another that exits early.
  const names = (subject.suspects ?? []).map((path) => path.replace(/^.*\/|\.[^/.]*$/g, ''));
  const alone = tests.length > 1 ? tests.filter(({ text }) => names.some((name) => hasWord(text, name))) : [];
  for (const group of [tests, ...alone.slice(0, MOST_TRIED_ALONE).map((file) => [file])]) {
    const reason = await examine(group);
    if (reason) return reason;
  }
  return null;
}

async function readHarness(vault: Vault, { tree, scope, command }: Subject): Promise<StoredFile[]> {
  const folder = /^cd (['"]?)(.+?)\1(?:;| &&) /.exec(command)?.[2] ?? '.';
  const manifest = await vault.read(tree, normalizePath(`${folder}/package.json`));
  const programs = programsBehindScripts([command], scriptsIn(manifest)).map((program) => `'${folder}/${program}'`);
  const { all, named } = harnessPaths(await vault.list(tree), scope, [command, ...programs]);
  return (await vault.readFiles(tree, all, LARGEST_HARNESS_BYTES)).flatMap(({ path, bytes, executable }) => {
    const language = languageOf(path);
    // One character for each byte, so that any encoding survives.
    const text = Buffer.from(bytes).toString('latin1');
    return language ? [{ ...readHarnessFile(text, language), path, text, executable, isNamed: named.has(path) }] : [];
  });
}

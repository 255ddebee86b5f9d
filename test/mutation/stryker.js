import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Stryker } from '@stryker-mutator/core';

// Stryker builds in a copy that has no packages. This is where esbuild then looks.
process.env.NODE_PATH = resolve('node_modules');

/** Runs the proofs, and nothing else, against every mutant of the files. Paths are from the repository's root. */
export async function mutate(files, proofs, concurrency) {
  const bundle = [
    'esbuild --bundle --platform=node --format=esm --log-level=error',
    '--alias:vitest=./test/mutation/bare-test.js',
    // Each bundle lies beside its proof, where it finds the list of transitions.
    '--outbase=test --outdir=test --out-extension:.js=.mjs',
  ];
  const tempDirName = mkdtempSync(join(tmpdir(), 'mutation-'));
  try {
    return await new Stryker({
      mutate: files,
      // Most mutants are in a machine's definition, which is read once, so each needs a process of its own.
      testRunner: 'command',
      buildCommand: [...bundle, ...proofs].join(' '),
      commandRunner: { command: proofs.map((proof) => `node ${proof.replace(/js$/, 'mjs')}`).join(' && ') },
      // Stryker would rewrite tsconfig.json through an API that TypeScript 7 lacks, so it is not copied.
      ignorePatterns: ['/*', '!/package.json', '!/machines', '!/test'],
      symlinkNodeModules: false,
      plugins: [],
      reporters: process.stdout.isTTY ? ['progress'] : [],
      logLevel: 'error',
      timeoutMS: 60_000,
      concurrency,
      tempDirName,
    }).runMutationTest();
  } finally {
    rmSync(tempDirName, { recursive: true, force: true });
  }
}

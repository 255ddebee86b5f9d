import { mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = dirname(fileURLToPath(import.meta.url));
const shared = { absWorkingDir: root, bundle: true, platform: 'node', format: 'esm', target: 'node20', write: false };

// The library leaves its packages outside, so that an embedder's machines and ours share one XState.
const library = { ...shared, entryPoints: ['index.ts'], outdir: 'dist', packages: 'external' };

// Each command is a bundle of its own, so that it starts without reading the code of the others.
const commands = readdirSync(join(root, 'adapters/cli/commands')).map((file) => `adapters/cli/commands/${file}`);
const commandLine = {
  ...shared,
  entryPoints: ['adapters/cli/campaign.ts', ...commands],
  outdir: 'dist/cli',
  outbase: 'adapters/cli',
  external: ['@viz-js/viz'],
  minifySyntax: true,
  minifyWhitespace: true,
  // Node starts CommonJS about 15 ms sooner than a module.
  format: 'cjs',
  define: { 'import.meta.url': '__bundle_url' },
  banner: { js: "'use strict';const __bundle_url=require('node:url').pathToFileURL(__filename).href;" },
};

// These start with each confined job that has a network.
const sandbox = {
  ...commandLine,
  entryPoints: ['adapters/sandbox/sidecar/sidecar.ts', 'adapters/sandbox/sidecar/listener.ts'],
  outdir: 'dist/sandbox',
  outbase: 'adapters/sandbox/sidecar',
  outExtension: { '.js': '.cjs' },
};

const built = await Promise.all([build(library), build(commandLine), build(sandbox)]);
const marker = { path: join(root, 'dist/cli/package.json'), contents: '{ "type": "commonjs" }\n' };

for (const { path, contents } of [marker, ...built.flatMap(({ outputFiles }) => outputFiles)]) {
  // Renamed into place, because a campaign may be starting from the old build.
  const draft = `${path}.${process.pid}`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, contents, { mode: path.endsWith('campaign.js') ? 0o755 : 0o644 });
  renameSync(draft, path);
}

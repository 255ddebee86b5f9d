import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot, writeFiles } from '../../support/scratch.js';

/** Packs the build that the tests use, and installs it in `folder`. Gives its `campaign` command. */
export function installPackage(folder) {
  // Without its scripts, or npm would build again while other tests read the build.
  const { scripts, ...manifest } = JSON.parse(readFileSync(join(projectRoot, 'package.json'), 'utf8'));
  writeFiles(folder, { 'package.json': '{}', 'source/package.json': JSON.stringify(manifest) });
  for (const name of manifest.files) cpSync(join(projectRoot, name), join(folder, 'source', name), { recursive: true });
  const outer = Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache)$)/i.test(name));
  const options = { cwd: folder, env: Object.fromEntries(outer), encoding: 'utf8', stdio: 'pipe' };
  const tarball = execFileSync('npm', ['pack', '--silent', './source'], options).trim();
  execFileSync('npm', ['install', `./${tarball}`], options);
  return join(folder, 'node_modules/.bin/campaign');
}

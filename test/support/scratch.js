import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const projectRoot = fileURLToPath(new URL('../..', import.meta.url));
export const campaignBin = join(projectRoot, 'dist/cli/campaign.js');

/** A folder that is deleted when the test ends. */
export function scratchFolder(finished = onTestFinished) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'campaign-test-')));
  finished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

export const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();

/** A real repository with one commit. */
export function createRepository(files, root = join(scratchFolder(), 'repo')) {
  mkdirSync(root, { recursive: true });
  writeFiles(root, files);
  git(root, 'init', '-q', '-b', 'main');
  git(root, 'config', 'user.name', 'Test');
  git(root, 'config', 'user.email', 'test@example.com');
  git(root, 'add', '-A');
  git(root, 'commit', '-qm', 'Start');
  return root;
}

import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeFiles } from '../../support/scratch.js';
import { scratchSandbox } from './harness.js';

export const prints = (path) => `#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/${path}"\n`;
const SECRETS = ['.ssh/id', '.bash_history', 'notes.txt', '.local/share/keyrings/login', '.claude/history.jsonl'];

/** A home with secrets, and with `files`. `-> target` is a link, and `@` in a text stands for the home (`@@` for itself). */
export function withHome(files, folders, more = () => ({})) {
  const sandbox = scratchSandbox({}, (root) => ({
    PATH: [...folders.map((folder) => join(root, 'home', folder)), '/usr/bin', '/bin', process.env.PATH].join(':'),
    ...more(join(root, 'home')),
  }));
  const { home } = sandbox;
  for (const [name, given] of Object.entries({
    ...Object.fromEntries(SECRETS.map((name) => [name, 'SECRET'])),
    ...files,
  })) {
    const [path, text] = [join(home, name), given.replace(/@@?/g, (signs) => (signs === '@' ? home : '@'))];
    mkdirSync(dirname(path), { recursive: true });
    if (text.startsWith('-> ')) symlinkSync(text.slice(3), path);
    else writeFiles(home, { [name]: text });
    if (text.startsWith('#!')) chmodSync(path, 0o755);
  }
  return sandbox;
}

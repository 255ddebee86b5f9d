import { chmodSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loginOf } from '../../../adapters/sandbox/login/login.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.js';
import { scratchJobs } from '../jobs/harness.js';

const asText = (content) => (typeof content === 'string' ? content : JSON.stringify(content));

/**
 * A user with these files in their home, where a script is executable and an object is JSON. Each program in `~/bin`
 * runs the shell snippet that it is given, unless `files` has another.
 */
export function scratchUser(files = {}, variables = {}) {
  const root = scratchFolder();
  const [home, workspace] = ['home', 'workspace'].map((name) => join(root, name));
  const shell = '#!/bin/sh\neval "$1"\n';
  const all = { 'bin/claude': shell, 'bin/claudex': shell, 'bin/codex': shell, ...files };
  for (const [path, content] of Object.entries(all)) {
    writeFiles(home, { [path]: asText(content) });
    chmodSync(join(home, path), asText(content).startsWith('#!') ? 0o755 : 0o600);
  }
  mkdirSync(workspace);
  const given = Object.entries(variables).map(([name, value]) => [name, value.replace(/^~/, home)]);
  const env = {
    PATH: `${home}/bin:${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: home,
    ...Object.fromEntries(given),
  };
  const harness = scratchJobs(env, root);
  const describe = (login, script) =>
    harness.describe([join(home, 'bin', login), script], {
      cwd: workspace,
      credentials: true,
      confinement: { writable: [workspace], readable: [], hidden: [join(root, 'jobs')], purpose: 'unit', login },
    });

  function login(program, path = join(home, 'bin', program)) {
    const command = { argv: [path], cwd: workspace, env };
    return loginOf(program, { folder: root, command, confinement: {}, inherited: env, home });
  }

  return { ...harness, home, workspace, env, login, describe, run: (...job) => harness.run([], describe(...job)) };
}

/** The made-up secrets in some text. */
export const secretsIn = (text) => [...new Set([...text.matchAll(/SECRET-([\w-]+)/g)].map(([, name]) => name))].sort();

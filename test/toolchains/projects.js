import { exec } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { findProgram } from '../../adapters/processes/find-program.ts';
import { fingerprint } from '../adapters/git/fixture.js';
import { standIn } from '../support/campaigns.js';
import { campaignBin, createRepository, git, scratchFolder, writeFiles } from '../support/scratch.js';

export const TOKEN = 'made-up-7c1e5b90';
export const RUSTUP = { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup') };

export function programAt(name) {
  const path = findProgram(name, process.env.PATH);
  if (!path) throw new Error(`These tests need ${name} on PATH. .ci/run shows where to get it.`);
  return path;
}

/** A user with a home of their own, and a project in it. `programs` are put on their PATH. */
export function createUser({ programs = [], env: extra = () => ({}), home: settings = {}, project }) {
  const root = scratchFolder();
  const [home, repo, state] = ['home', 'home/project', 'home/.local/state/run'].map((name) => join(root, name));
  const folders = [join(home, '.local/bin'), ...['bwrap', 'node', ...programs].map(programAt).map(dirname)];
  const java = `-Duser.home=${home}`;
  const PATH = [...new Set([...folders, '/usr/bin', '/bin'])].join(':');
  const env = { HOME: home, PATH, LANG: 'C.UTF-8', MAVEN_OPTS: java, GRADLE_OPTS: java, ...extra(home, PATH) };
  mkdirSync(folders[0], { recursive: true });
  writeFiles(home, settings);
  writeFiles(repo, project);
  const shell = async (command, more) =>
    (await promisify(exec)(command, { cwd: repo, env: { ...env, ...more } })).stdout;

  /** Runs a whole campaign, in which the first unit runs the tests too. The project passes once `src/n` holds 42. */
  async function expectCampaignToPass({ setup, test }) {
    createRepository({ 'src/n': '0' }, repo);
    const fitness = `{ env; grep -rs '${TOKEN.slice(0, -1)}[0]' . "$HOME" /run/campaign; } >&2; ${test}`;
    const phase = {
      id: 'answer',
      objective: 'Answer.',
      owns: ['src/n'],
      fitness,
      lineages: [{ id: 'a', brief: 'Plain.' }],
    };
    const plan = { name: 'real', mission: 'Answer.', setup, gate: 'test -d src', phases: [phase] };
    writeFileSync(join(root, 'plan.json'), JSON.stringify(plan));
    const work = `[ $ask != generate ] || { printf 42 >src/n; [ $CAMPAIGN_UNIT != 01 ] || { (${fitness}) >&2 && echo UNIT-PASSED >&2; }; }`;
    const agent = join(root, 'agent/run');
    mkdirSync(dirname(agent));
    const carried = `#!/bin/sh\nSTAND_IN_WORK='${work.replaceAll("'", `'\\''`)}'\n`;
    writeFileSync(agent, carried + readFileSync(standIn, 'utf8'), { mode: 0o755 });
    const before = fingerprint(home, /^(project|\.local\/state)$/);

    const run = `'${process.execPath}' '${campaignBin}' run --plan '${root}/plan.json' --state '${state}' --allow commit,tag --calls 40`;
    const logs = () => shell(`find '${state}' -name 'std*' -size +0 | head -n 12 | xargs tail -n 15`);
    await shell(run, { CLAUDE: agent, CLAUDEX: agent }).catch(async ({ stdout, stderr }) => {
      throw new Error(`${stdout}${stderr}${await logs().catch(() => '')}`);
    });

    expect(git(repo, 'show', 'campaign/real:src/n')).toBe('42');
    const unitLog = await shell(`find '${state}' -path '*generate*' -name stderr_01.log | xargs tail -n 30`);
    expect(unitLog).toContain('UNIT-PASSED');
    expect(await shell(`grep -rlF '${TOKEN}' '${state}' || true`)).toBe('');
    expect(fingerprint(home, /^(project|\.local\/state)$/)).toEqual(before);
  }

  return { root, home, repo, env, shell, expectCampaignToPass };
}

import { exec } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { findProgram } from '../../adapters/processes/find-program.ts';
import { createWorkspaces } from '../../adapters/workspaces/pool.ts';
import { fingerprint, openCampaign } from '../adapters/git/fixture.js';
import { never, scratchJobs } from '../adapters/jobs/harness.js';
import { standIn } from '../support/campaigns.js';
import { campaignBin, createRepository, git, scratchFolder, writeFiles } from '../support/scratch.js';

export const TOKEN = 'made-up-7c1e5b90';
export const RUSTUP = { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup') };

const NOT_SETTINGS = /^(project|\.local\/state)$/;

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
    const fitness = `{ env; grep -rs '${TOKEN.slice(0, -1)}[0]' . "$HOME" /run/campaign || true; } >&2; ${test}`;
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
    const before = fingerprint(home, NOT_SETTINGS);

    const run = `'${process.execPath}' '${campaignBin}' run --plan '${root}/plan.json' --state '${state}' --allow commit,tag --calls 40`;
    const logs = () => shell(`find '${state}' -name 'std*' -size +0 | head -n 12 | xargs tail -n 15`);
    await shell(run, { CLAUDE: agent, CLAUDEX: agent }).catch(async ({ stdout, stderr }) => {
      throw new Error(`${stdout}${stderr}${await logs().catch(() => '')}`);
    });

    expect(git(repo, 'show', 'campaign/real:src/n')).toBe('42');
    const unitLog = await shell(`find '${state}' -path '*generate*' -name stderr_01.log | xargs tail -n 30`);
    expect(unitLog).toContain('UNIT-PASSED');
    expect(await shell(`grep -rlF '${TOKEN}' '${state}' || true`)).toBe('');
    expect(fingerprint(home, NOT_SETTINGS)).toEqual(before);
  }

  /** Runs `setup` on the project and then one test, as a campaign would. */
  async function runTest({ setup: command, test }) {
    const { base } = await openCampaign({ repo: createRepository({}, repo), state });
    const { jobs, run } = scratchJobs(env, root);
    const confinement = { writable: [], readable: [], hidden: [state, repo] };
    const setup = command ? { command, timeoutMs: 300_000, confinement, ownTree: async () => base } : undefined;
    const workspaces = createWorkspaces({ state, jobs, setup: () => setup });
    const lease = await workspaces.lease('a', { input: base, tree: base, without: [], overlays: [] }, never);
    if (lease.setupFailed) throw new Error(readFileSync(lease.setupFailed.logPath, 'utf8'));
    const before = fingerprint(home, NOT_SETTINGS);
    const own = { ...confinement, ...lease.supplies, writable: [lease.path] };
    const { exitCode, stdout, stderr } = await run(test, { cwd: lease.path, confinement: own });
    expect(exitCode, stdout + stderr).toBe(0);
    expect(await shell(`grep -rlF '${TOKEN}' '${state}' || true`)).toBe('');
    expect(fingerprint(home, NOT_SETTINGS)).toEqual(before);
    return stdout;
  }

  return { runTest, root, home, repo, env, shell, expectCampaignToPass };
}

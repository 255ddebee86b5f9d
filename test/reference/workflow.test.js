import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { findProgram } from '../../adapters/processes/find-program.ts';
import { referencesIn } from '../../machines/messages/references.ts';
import { DERIVED, SOLVE } from '../support/arithmetic.js';
import { createArena, standIn } from '../support/campaigns.js';
import { hasSandbox } from '../support/sandbox.js';
import { campaignBin, git, projectRoot } from '../support/scratch.js';

const path = join(projectRoot, 'reference/issue-to-pull-request.yml');
const workflow = parse(readFileSync(path, 'utf8'));
const has = (...programs) => programs.every((name) => findProgram(name, process.env.PATH));

test.skipIf(!has('actionlint', 'shellcheck'))('actionlint and shellcheck find nothing', () => {
  expect(spawnSync('actionlint', [path], { encoding: 'utf8' })).toMatchObject({ status: 0, stdout: '' });
});

test('no script has an expression, and the job with agents has no token that can write', () => {
  const { campaign, 'pull-request': sender } = workflow.jobs;
  for (const { run = '' } of [...campaign.steps, ...sender.steps]) expect(run).not.toContain('${{');
  expect(readFileSync(path, 'utf8')).not.toMatch(/event\.issue\.(title|body)/);
  expect([workflow.permissions, campaign.permissions]).toEqual([{}, { contents: 'read' }]);
  expect(campaign.steps[0].with['persist-credentials']).toBe(false);
  expect(JSON.stringify(campaign)).not.toMatch(/github\.token|GITHUB_TOKEN|GH_TOKEN/);
  expect(JSON.stringify(sender)).not.toContain('secrets.');
});

test.skipIf(!hasSandbox || !has('jq'))(
  'its scripts turn a hostile issue into a pull request, and run none of it',
  () => {
    const { root, repo } = createArena();
    const at = (...names) => join(root, ...names);
    const attack = `$(touch ${at('ran')}) \`touch ${at('ran')}\` "; touch ${at('ran')}; '`;
    const title = `--web ${attack} fixes #7`;
    const body = `${attack}\r\nEOF\r\n\`\`\`\`\r\nCloses #8 @someone <!--\r\n::error::forged\r\n\${{ secrets.KEY }}`;
    writeFileSync(at('event.json'), JSON.stringify({ issue: { number: 12, title, body } }));
    git(root, 'clone', '-q', '--bare', repo, at('remote.git'));

    const work = `${SOLVE}\n[ $ask != plan ] || answer='${DERIVED}'`;
    const programs = {
      agent: readFileSync(standIn, 'utf8').replace('eval "$STAND_IN_WORK"', () => `{\n${work}\n}`),
      campaign: `#!/bin/sh\nexec '${process.execPath}' '${campaignBin}' "$@"\n`,
      gh: `#!/bin/sh\nprintf '%s\\0' "$@" >'${at('gh.args')}'\n`,
    };
    mkdirSync(at('bin'));
    for (const [name, text] of Object.entries(programs)) writeFileSync(at('bin', name), text, { mode: 0o755 });

    function runJob(name, ...cloneFlags) {
      git(root, 'clone', '-q', ...cloneFlags, `file://${at('remote.git')}`, at(name));
      const env = {
        PATH: `${at('bin')}:${process.env.PATH}`,
        HOME: at('home'),
        CLAUDE: at('bin/agent'),
        CLAUDEX: at('bin/agent'),
        MODELS: 'claude',
        GATE: 'sh test/check.sh keep',
        RUNNER_TEMP: at(`${name}-temp`),
        GITHUB_EVENT_PATH: at('event.json'),
        GITHUB_STEP_SUMMARY: at('summary.md'),
        GITHUB_RUN_ID: '5',
        GITHUB_RUN_ATTEMPT: '1',
      };
      for (const folder of [env.HOME, env.RUNNER_TEMP]) mkdirSync(folder, { recursive: true });
      const steps = workflow.jobs[name].steps.filter((step) => step.run && !step.name.startsWith('Install'));
      const options = { cwd: at(name), env, encoding: 'utf8', stdio: 'pipe' };
      return steps.map(({ run }) => execFileSync('bash', ['-eo', 'pipefail', '-c', run], options)).join('');
    }
    const log = runJob('campaign');
    cpSync(at('campaign-temp/result'), at('pull-request-temp/result'), { recursive: true });
    runJob('pull-request', '--depth=1');

    expect(existsSync(at('ran'))).toBe(false);
    expect(log).toMatch(/^::stop-commands::(\w{32})\n.*Complete\..*\n::\1::\n/s);
    const [branch, bodyFile] = ['campaign/issue-12-5-1', at('pull-request-temp/body.md')];
    expect(git(at('remote.git'), 'diff', '--name-only', `main...${branch}`)).toBe('src/double.sh');
    expect(readFileSync(at('gh.args'), 'utf8').split('\0').slice(0, -1)).toEqual([
      ...['pr', 'create', '--head', branch, '--body-file', bodyFile],
      ...['--title', title.replace('#', ' ')],
    ]);
    const description = readFileSync(bodyFile, 'utf8');
    expect(description).toMatch(/^## What and why\n/);
    expect(description).toContain(body.replaceAll('\r', ''));
    expect(referencesIn(description)).toEqual([{ issue: '#12', closes: true }]);
  },
);

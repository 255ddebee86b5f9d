import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { crateManifest, serveCrates, serveGo, serveNpm, servePython } from '../support/registries.js';
import { projectRoot } from '../support/scratch.js';
import { createUser, RUSTUP, TOKEN } from './projects.js';

const NODE_CHECK = `process.exit(Number(require('@own/answer') !== Number(require('fs').readFileSync(process.argv[2], 'utf8'))))`;
const npmrc = ({ origin }, token) => `@own:registry=${origin}/\n${origin.slice(5)}/:_authToken=${token}\n`;
const QUIET = 'audit=false\nupdate-notifier=false\n';

describe('a campaign passes in the sandbox with no sandbox key', () => {
  test('on an npm project that installs from a private registry and builds', async () => {
    const registry = await serveNpm(['@own/answer'], TOKEN);
    const scripts = { test: 'node dist/check.js src/n' };
    const user = createUser({
      home: { '.npmrc': npmrc(registry, TOKEN) + QUIET },
      project: {
        'package.json': JSON.stringify({ scripts, dependencies: { '@own/answer': '1' } }),
        'check.js': NODE_CHECK,
        '.gitignore': 'node_modules\ndist\n',
      },
    });
    await user.shell('npm install && rm -r node_modules ~/.npm');
    await user.expectCampaignToPass({ setup: 'npm ci && mkdir dist && cp check.js dist', test: 'npm test' });
  });

  test('on a pnpm workspace whose own .npmrc names a registry and a variable', async () => {
    const registry = await serveNpm(['@own/answer'], TOKEN);
    const scripts = { test: 'node check.js ../../src/n' };
    const user = createUser({
      env: () => ({ OWN_REGISTRY_ACCESS: TOKEN }),
      home: { '.npmrc': `${registry.origin.slice(5)}/:_authToken=\${OWN_REGISTRY_ACCESS}\n${QUIET}` },
      project: {
        '.npmrc': `@own:registry=${registry.origin}/\n`,
        'package.json': '{}',
        'pnpm-workspace.yaml': 'packages: [packages/*]\n',
        'packages/app/package.json': JSON.stringify({
          name: 'app',
          scripts,
          dependencies: { '@own/answer': '1', part: 'workspace:*' },
        }),
        'packages/app/check.js': `require('part'); ${NODE_CHECK}`,
        'packages/part/package.json': '{"name":"part","version":"1.0.0"}',
        'packages/part/index.js': '',
        '.gitignore': 'node_modules\ndist\n',
      },
    });
    symlinkSync(join(projectRoot, 'node_modules/pnpm/bin/pnpm.cjs'), join(user.home, '.local/bin/pnpm'));
    await user.shell('pnpm install --lockfile-only && rm -rf ~/.cache ~/.local/share');
    await user.expectCampaignToPass({
      setup: 'pnpm install --frozen-lockfile && mkdir dist && touch dist/a',
      test: 'pnpm -r test',
    });
  });

  const PYTHON_CHECK = 'import answer\nassert answer.value == int(open("src/n").read())\n';

  test('on a Python venv, from an index with a password', async () => {
    const { port } = await servePython('answer', TOKEN);
    const user = createUser({
      home: { '.config/pip/pip.conf': `[global]\nindex-url = http://me:${TOKEN}@127.0.0.1:${port}/simple\n` },
      project: { 'requirements.txt': 'answer\n', 'check.py': PYTHON_CHECK, '.gitignore': '.venv\n' },
    });
    // The system's pip serves, which saves installing one into each workspace.
    const setup =
      'python3 -m venv --without-pip .venv && python3 -m pip --python .venv/bin/python install -r requirements.txt';
    await user.expectCampaignToPass({ setup, test: '.venv/bin/python check.py' });
  });

  test('on a uv project, with the password in .netrc', async () => {
    const { origin } = await servePython('answer', TOKEN);
    const user = createUser({
      programs: ['uv'],
      home: {
        '.config/uv/uv.toml': `[[index]]\nurl = "${origin}/simple"\ndefault = true\n`,
        '.netrc': `machine 127.0.0.1 login me password ${TOKEN}\n`,
      },
      project: {
        'pyproject.toml':
          '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["answer"]\n',
        'check.py': PYTHON_CHECK,
        '.gitignore': '.venv\n',
      },
    });
    await user.shell('uv lock && rm -r ~/.cache');
    await user.expectCampaignToPass({ setup: 'uv sync', test: 'uv run check.py' });
  });

  test.each([
    ['fetched by setup from a private registry', 'cargo fetch'],
    ["in the user's cache, with no setup", undefined],
  ])('on a Cargo crate whose dependency is %s', async (_, setup) => {
    const { address, requests } = await serveCrates(['answer'], TOKEN);
    const user = createUser({
      programs: ['cargo'],
      env: () => RUSTUP,
      home: {
        '.cargo/config.toml': `[registries.own]\nindex = "${address}"\ncredential-provider = "cargo:token"\n`,
        '.cargo/credentials.toml': `[registries.own]\ntoken = "${TOKEN}"\n`,
      },
      project: {
        'Cargo.toml': `${crateManifest('app')}[lib]\ndoctest = false\n[dependencies]\nanswer = { version = "1", registry = "own" }\n`,
        'src/lib.rs': '#[test]\nfn answers() { assert_eq!(answer::ANSWER.to_string(), include_str!("n")); }\n',
        '.gitignore': 'target\n',
      },
    });
    await user.shell(setup ? 'cargo generate-lockfile && rm -r ~/.cargo/registry' : 'cargo fetch');
    await user.expectCampaignToPass({ setup, test: 'cargo test' });
    expect(requests.filter((path) => path.endsWith('.crate'))).toHaveLength(1);
  });

  test.each([
    ['downloaded by setup', 'go mod download'],
    ["in the user's cache, with no setup", undefined],
  ])('on a Go module whose dependency is %s', async (_, setup) => {
    const { origin, requests } = await serveGo();
    const user = createUser({
      programs: ['go'],
      home: {
        '.config/go/env': `GOPROXY=${origin}\nGOSUMDB=off\nGOFLAGS=-modcacherw\n`,
        '.config/go/telemetry/mode': 'off',
      },
      project: {
        '.gitignore': 'n.go\n',
        'go.mod': 'module app\n\ngo 1.19\n',
        // A library with nothing of the standard one, which takes long to compile.
        'app.go': 'package app\n\nimport answer "example.com/Answer"\n\ntype Sized [answer.Value]int\n',
      },
    });
    await user.shell(`go mod tidy && rm -rf ~/.cache ${setup ? '~/go' : ''}`);
    requests.length = 0;
    await user.expectCampaignToPass({
      setup,
      test: 'echo "package app; var _ Sized = [$(cat src/n)]int{}" >n.go && go build',
    });
    expect(requests.filter((path) => path.endsWith('.zip'))).toHaveLength(setup ? 1 : 0);
  });
});

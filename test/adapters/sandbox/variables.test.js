import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { allowedVariables } from '../../../adapters/sandbox/files/variables.ts';
import { hasSandbox } from '../../support/sandbox.js';
import { scratchSandbox } from './harness.js';

function allowedOf(env, confinement, files) {
  const allowed = allowedVariables(scratchSandbox(files, () => env).subject({ env: [], ...confinement }));
  return Object.fromEntries(Object.entries(allowed).filter(([name]) => name in env));
}
const each = (names, value = 'a') => Object.fromEntries(names.split(/\s+/).map((name) => [name, value]));

const FOR_TOOLCHAINS = each(`LANG LC_ALL TZ TERM USER CI CFLAGS JAVA_HOME GOFLAGS GOPROXY GONOPROXY CARGO_HOME RUSTFLAGS
  npm_config_registry npm_config_user_agent PIP_INDEX_URL UV_PYTHON SSL_CERT_FILE NVM_DIR PYENV_VERSION MISE_DATA_DIR
  GIT_AUTHOR_NAME CAMPAIGN_JOB_1a COREPACK_INTEGRITY_KEYS`);
const FOR_REGISTRIES = each(`npm_config__authToken npm_config_//registry.example/:_password YARN_NPM_AUTH_TOKEN
  CARGO_REGISTRIES_OWN_TOKEN UV_INDEX_OWN_PASSWORD UV_INDEX_OWN_USERNAME POETRY_HTTP_BASIC_OWN_PASSWORD
  BUNDLE_GEMS__EXAMPLE__COM ORG_GRADLE_PROJECT_own COREPACK_NPM_TOKEN`);
const FOR_NOBODY = each(`GITHUB_TOKEN AWS_SECRET_ACCESS_KEY DATABASE_URL GOOGLE_API_KEY GOOGLE_APPLICATION_CREDENTIALS
  NPM_TOKEN PYTHONANYWHERETOKEN RUSTFS_SECRET UV_PUBLISH_TOKEN CARGO_REGISTRY_TOKEN HTTPS_PROXY no_proxy npm_config_https_proxy
  CARGO_HTTP_PROXY SSH_AUTH_SOCK DOCKER_HOST GIT_ASKPASS GIT_CONFIG_VALUE_0`);
const ALL = { ...FOR_TOOLCHAINS, ...FOR_REGISTRIES, ...FOR_NOBODY };

test.each(['test', 'diagnosis', 'setup', 'unit', 'judge', 'probe'])(
  'a %s keeps only what toolchains need',
  (purpose) => {
    expect(allowedOf(ALL, { purpose })).toEqual(FOR_TOOLCHAINS);
  },
);

test("setup on the user's own tree also keeps registries' credentials", () => {
  expect(allowedOf(ALL, { purpose: 'own-setup' })).toEqual({ ...FOR_TOOLCHAINS, ...FOR_REGISTRIES });
});

test.each([
  ['PIP_INDEX_URL', 'https://me:made@up@a.example/simple', 'https://a.example/simple'],
  [
    'GOPROXY',
    'https://made-up@a.example,https://b:made-up@b.example|direct',
    'https://a.example,https://b.example|direct',
  ],
  ['UV_INDEX', 'own=https://a.example/simple?token=made-up', 'own=https://a.example/simple'],
  ['PIP_INDEX_URL', 'https://a.example/madeUp0Token1Here2/own/simple/', 'https://a.example/own/simple/'],
  ['PIP_INDEX_URL', 'https://a.example/priv/made-up-token/own/simple/', 'https://a.example/own/simple/'],
  [
    'PIP_INDEX_URL',
    'https://a.example/repository/pypi3-mirror-2024/simple/',
    'https://a.example/repository/pypi3-mirror-2024/simple/',
  ],
  ['CONDA_CHANNELS', 'https://a.example/t/made-up-token/own', 'https://a.example/own'],
  ['MAVEN_OPTS', '-Xmx1g -Down.password=made-up', '-Xmx1g '],
  ['MAVEN_OPTS', '-Ddb.pass=made-up -Dsonar.login=made-up -Duser.language=en', '  -Duser.language=en'],
  ['PYTEST_ADDOPTS', '--db-password "made up" --no-header tests', ' --no-header tests'],
  ['NODE_OPTIONS', '--max-http-header-size=16384', '--max-http-header-size=16384'],
  ['UV_INDEX_URL', 'https://aws:made/up@a.example/simple', 'https://a.example/simple'],
  ['npm_config_registry', 'http://a.example:4873/@scope/', 'http://a.example:4873/@scope/'],
  ['UV_INDEX_URL', 'https://me:123/up@a.example/simple', 'https://a.example/simple'],
  ['UV_INDEX_URL', 'http://me:123/up@nexus:8081/simple', 'http://nexus:8081/simple'],
  ['GOPROXY', 'https://me:m/a,d@e@a.example,https://b.example:1/c', 'https://a.example,https://b.example:1/c'],
  ['npm_config_registry', 'https://me:up@a.example/@own.scope/', 'https://a.example/@own.scope/'],
  ['npm_config_registry', 'http://nexus:8081/npm/@scope/', 'http://nexus:8081/npm/@scope/'],
  ['PIP_FIND_LINKS', 'https://a.example:8443/own.git@v1.2', 'https://a.example:8443/own.git@v1.2'],
  ['PIP_INDEX_URL', 'https://a.example/0f3a9c1d5e7b2a4c/simple', 'https://a.example/simple'],
  ['GOPROXY', 'https://a.example/1kQz-mAd3_uP7x,direct', 'https://a.example,direct'],
  ['PIP_INDEX_URL', 'https://a.example/3f2a9c1d-5e7b-4a4c-9d1e-0b6f7a8c9d0e/a', 'https://a.example/a'],
  [
    'PIP_INDEX_URL',
    'https://a.example/OurOwnPyPiMirror/x86_64-cu121',
    'https://a.example/OurOwnPyPiMirror/x86_64-cu121',
  ],
  ['npm_config_registry', 'https://a.example/@scope/', 'https://a.example/@scope/'],
])('%s keeps its address and loses its credential', (name, given, plain) => {
  expect(allowedOf({ [name]: given })).toEqual({ [name]: plain });
  expect(allowedOf({ [name]: given }, { purpose: 'own-setup' })).toEqual({ [name]: given });
});

test("a variable that the user's settings refer to is a credential where they use it as one", () => {
  const env = { ACCESS: 'made-up', WHERE: 'https://a.example', UNUSED: 'made-up' };
  const files = { 'home/.npmrc': 'registry=${WHERE}\n//a.example/:_authToken=${ACCESS}\n# ${UNUSED}\n' };
  expect(allowedOf(env, {}, files)).toEqual({ WHERE: env.WHERE });
  expect(allowedOf(env, { purpose: 'own-setup' }, files)).toEqual({ WHERE: env.WHERE, ACCESS: 'made-up' });
});

test('a candidate gains no variable by naming it in its own settings', () => {
  const env = { GITHUB_TOKEN: 'made-up', DATABASE_URL: 'made-up' };
  const files = { 'state/mine/.npmrc': 'registry=${DATABASE_URL}\n//a.example/:_authToken=${GITHUB_TOKEN}\n' };
  expect(allowedOf(env, { purpose: 'setup' }, files)).toEqual({ GITHUB_TOKEN: '', DATABASE_URL: '' });
  expect(allowedOf(env, { purpose: 'own-setup' }, files)).toEqual(env);
});

test.skipIf(!hasSandbox)('listed variables reach a test as they are, but for proxies and sockets', async () => {
  const given = {
    DATABASE_URL: 'postgres://a:b@c',
    APP_ONE: '1',
    OPENAI_API_KEY: '2',
    ANTHROPIC_API_KEY: '3',
    GIT_DIR: '4',
  };
  const { run, workspace } = scratchSandbox({}, () => ({
    ...given,
    HTTP_PROXY: 'http://127.0.0.1:1',
    SSH_AUTH_SOCK: '/a',
  }));
  writeFileSync(join(workspace, 'show'), `echo $${[...Object.keys(given), 'HTTP_PROXY', 'SSH_AUTH_SOCK'].join(' $')}`);
  const env = ['DATABASE_URL', 'A*', 'OPENAI_API_KEY', 'GIT_*', 'HTTP_PROXY', 'SSH_AUTH_SOCK'];
  expect((await run('sh show', { env })).stdout).toBe('postgres://a:b@c 1 2\n');
});

import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { registryReaderFor } from '../../../adapters/sandbox/files/project-registries.ts';
import { addressesIn, registriesOf } from '../../../adapters/sandbox/files/registries.ts';
import { SOURCES } from '../../../adapters/sandbox/files/settings/sources.ts';
import { copyOf, readSettings, settingsOf } from '../../../adapters/sandbox/files/settings/user-settings.ts';
import { hasSandbox } from '../../support/sandbox.js';
import { scratchSandbox } from './harness.js';

const SECRET = 'MADE-UP-4f9a27';

/** Each names the registry `own.example:8443`, and has a credential for it. */
const filesWith = (secret) => ({
  '.npmrc': `@own:registry=https://own.example:8443/\n//own.example:8443/:_authToken=${secret}\nhttps-proxy=http://proxy.example\n`,
  '.yarnrc': `registry "https://own.example:8443/"\n"//own.example:8443/:_authToken" "${secret}"\n`,
  '.yarnrc.yml': `npmScopes:\n  own:\n    npmRegistryServer: "https://own.example:8443"\n    npmAuthToken: "${secret}"\nhttpProxy: "http://proxy.example"\n`,
  '.bunfig.toml': `[install.scopes]\nown = { token = "${secret}", url = "https://own.example:8443/" }\n`,
  '.config/pip/pip.conf': `[global]\nextra-index-url =\n    https://pypi.org/simple\n    https://me:${secret}@own.example:8443/simple\nproxy: http://proxy.example\n`,
  '.config/uv/uv.toml': `[[index]]\nname = "own"\nurl = "https://me:${secret}@own.example:8443/simple"\n`,
  '.condarc': `channels:\n  - https://own.example:8443/t/${secret}/own\nproxy_servers:\n  http: http://proxy.example\n`,
  '.cargo/config.toml': `[source.crates-io]\nreplace-with = "own"\n[registries.own]\nindex = "sparse+https://own.example:8443/"\ntoken = "${secret}"\n[http]\nproxy = "http://proxy.example"\n`,
  '.config/go/env': `GOPROXY=https://me:${secret}@own.example:8443,direct\n`,
  '.m2/settings.xml': `<?xml version="1.0"?>\n<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">\n<servers><server><id>own</id><password>${secret}</password></server></servers>\n<proxies><proxy><host>proxy.example</host></proxy></proxies>\n<mirrors><mirror><id>own</id><url>https://own.example:8443/maven</url><mirrorOf>*</mirrorOf></mirror></mirrors>\n</settings>\n`,
  '.gradle/gradle.properties': `ownUrl=https\\://own.example:8443/maven\nownPass = ${secret}\nsystemProp.https.proxyHost=proxy.example\n`,
  '.gemrc': `---\n:sources:\n- https://me:${secret}@own.example:8443/\n`,
  '.bundle/config': `---\nBUNDLE_MIRROR__ALL: "https://own.example:8443/"\nBUNDLE_OWN__EXAMPLE: "me:${secret}"\n`,
});

const SAVED = {
  plainly: (text) => text,
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  'with a byte-order mark': (text) => `\ufeff${text}`,
  'with no last line break': (text) => text.trimEnd(),
  'with comments': (text) =>
    text.startsWith('<')
      ? text.replace('<servers>', `<!-- <url>https://old.example/</url> ${SECRET} --><servers>`)
      : `# registry=https://old.example/ ${SECRET}\n\n${text}\n# ${SECRET}\n`,
};

const inHome = (files) => Object.fromEntries(Object.entries(files).map(([name, text]) => [`home/${name}`, text]));
const fileIn = (sandbox, name) => settingsOf(sandbox.subject()).find(({ path }) => path === join(sandbox.home, name));
function addedRegistries(files, env = {}) {
  const usual = registriesOf(scratchSandbox().subject());
  return registriesOf(scratchSandbox(files, () => env).subject()).filter((address) => !usual.includes(address));
}

test.each(Object.entries(filesWith(SECRET)))(
  '%s gives its registry and no credential, however it was saved',
  (name, text) => {
    const copies = Object.values(SAVED).map((save) => {
      const files = inHome({ [name]: save(text) });
      expect(addedRegistries(files)).toEqual(['own.example:8443']);
      const file = fileIn(scratchSandbox(files), name);
      expect(file.secrets).toContain(SECRET);
      return [copyOf(file), copyOf(file, [])];
    });
    const [[plain, own]] = copies;
    expect(copies).toEqual(copies.map(() => [plain, own]));
    expect(plain).toContain('own.example:8443');
    expect(plain).not.toMatch(/MADE-UP|proxy\.example/);
    expect(own).toContain(SECRET);
    expect(own).not.toContain('proxy.example');
  },
);

test('no credential survives in a copy, whatever it looks like and wherever its file was cut short', () => {
  const sandbox = scratchSandbox(inHome(filesWith(SECRET)));
  const sources = Object.keys(filesWith('')).map((name) => [name, fileIn(sandbox, name).source]);
  const property = fc.property(fc.stringMatching(/^Zq[\w-]{10,30}$/), fc.nat(40), (secret, cut) => {
    for (const [name, source] of sources) {
      const text = filesWith(secret)[name];
      const end = Math.max(text.indexOf(secret) + secret.length + 2, text.length - cut);
      expect(readSettings(name, text.slice(0, end), source, '/').publicText).not.toContain(secret);
    }
  });
  fc.assert(property, { seed: 12, numRuns: 60 });
});

test('any text can be read as any kind of file, and gives only well-formed addresses', () => {
  const piece = fc.constantFrom(...'[ ] = : " \' # < > / @ \\ ${ } a 1 - url https:// machine'.split(' '), '\n', ' ');
  const property = fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
    const text = pieces.join('');
    for (const source of SOURCES) expect(typeof readSettings('a', text, source, '/').publicText).toBe('string');
    for (const address of addressesIn(text)) expect(address).toMatch(/^[\w.:[\]-]+:\d+$/);
  });
  fc.assert(property, { seed: 12, numRuns: 150 });
});

test('variables name registries, and so does an index that cargo has read', () => {
  const env = {
    npm_config_registry: 'http://127.0.0.1:4873',
    COREPACK_NPM_REGISTRY: 'http://corepack.example',
    PIP_EXTRA_INDEX_URL: 'https://me:made-up@a.example/simple https://b.example/simple',
    GOSUMDB: 'sum.example+0123+key',
    GOPRIVATE: '*.corp.example,git.example/team/*,*.com',
    CARGO_REGISTRIES_OWN_INDEX: 'sparse+https://index.example/',
    UV_PUBLISH_URL: 'https://upload.example',
    DATABASE_URL: 'http://127.0.0.1:5984',
  };
  const files = inHome({
    '.cargo/registry/index/index.example-0a1b/config.json':
      '{"dl": "https://crates.example/{crate}", "api": "https://api.example"}',
    '.cargo/registry/index/unused.example-0a1b/config.json': '{"dl": "https://unused.example"}',
  });
  const hosts = ['a', 'b', 'sum', '*.corp', 'git', 'index', 'crates'].map((name) => `${name}.example:443`);
  expect(addedRegistries(files, env)).toEqual(['127.0.0.1:4873', 'corepack.example:80', ...hosts]);
});

test('a registry may be named like a proxy or a credential', () => {
  const config = '[registries.rsproxy]\nindex = "https://a.example"\n[registries.secret]\nindex = "https://b.example"';
  expect(addedRegistries(inHome({ '.cargo/config.toml': config }))).toEqual(['a.example:443', 'b.example:443']);
});

test("Gradle's init scripts name mirrors, and one that mentions a credential is kept back", () => {
  const scripts = {
    '.gradle/init.gradle': "allprojects { repositories { maven { url 'https://a.example/maven' } } }",
    '.gradle/init.d/own.gradle': `maven { url 'https://b.example'; credentials { password '${SECRET}' } }`,
  };
  expect(addedRegistries(inHome(scripts))).toEqual(['a.example:443', 'b.example:443']);
  const sandbox = scratchSandbox(inHome(scripts));
  expect(Object.keys(scripts).map((name) => copyOf(fileIn(sandbox, name)))).toEqual([
    scripts['.gradle/init.gradle'],
    '',
  ]);
  expect(fileIn(sandbox, '.gradle/init.d/own.gradle').secrets).toContain(SECRET);
});

test("a user's name or a plain word is not taken for a secret to overwrite", () => {
  const sandbox = scratchSandbox(
    inHome({ '.npmrc': 'registry=https://acme2024@a.example\n_password=password\nauth-type=web' }),
  );
  expect(fileIn(sandbox, '.npmrc').secrets).toEqual([]);
});

test('a workspace names no registry', () => {
  expect(addedRegistries({ 'state/mine/.npmrc': 'registry=https://candidate.example' })).toEqual([]);
});

test.each([
  ['.npmrc', 'registry=https://own.example/\nhomepage=https://other.example'],
  ['a/package-lock.json', '{"resolved": "https://own.example/a.tgz", "funding": {"url": "https://other.example"}}'],
  ['yarn.lock', '# https://other.example\na@1:\n  resolved "https://own.example/a.tgz#1"'],
  ['pnpm-lock.yaml', 'resolution: {tarball: https://own.example/a.tgz}\ndeprecated: see https://other.example'],
  ['.cargo/config.toml', '[source.own]\nregistry = "sparse+https://own.example/"'],
  [
    'Cargo.lock',
    'source = "registry+https://github.com/rust-lang/crates.io-index"\nsource = "sparse+https://own.example/"',
  ],
  [
    'pyproject.toml',
    '[project.urls]\nsource = "https://other.example"\n[[tool.uv.index]]\nurl = "https://own.example"',
  ],
  ['requirements-dev.txt', '--extra-index-url https://me:a@own.example/simple\na # https://other.example'],
  [
    'pom.xml',
    '<project><url>https://other.example</url><repositories><repository><url>https://own.example</url></repository></repositories></project>',
  ],
  [
    'build.gradle.kts',
    'repositories { maven {\n url = uri("https://own.example/a") } }\npom { url = "https://other.example" }',
  ],
  ['gradle/wrapper/gradle-wrapper.properties', 'distributionUrl=https\\://own.example/gradle.zip'],
  ['Gemfile', "source 'https://own.example'"],
])("a project's %s names its registry and no other address", (path, text) => {
  for (const saved of [text, SAVED['with CRLF'](text)])
    expect(registryReaderFor(path)(saved)).toEqual(['own.example:443']);
});

describe.skipIf(!hasSandbox)('in the sandbox', () => {
  const files = inHome({
    ...filesWith(SECRET),
    '.cargo/credentials.toml': `[registry]\ntoken = "PUBLISHING"\n[registries.own]\ntoken = "${SECRET}"\n`,
    '.netrc': `machine bank.example login me password ELSEWHERE\nmachine own.example\n  login me\n  password ${SECRET}\ndefault password ELSEWHERE`,
  });
  const SEARCH = 'cd; grep -rlE "MADE-UP|PUBLISHING|ELSEWHERE" . | cut -c 3-; grep -rE "PUBLISHING|ELSEWHERE" .';

  test("only setup on the user's own tree has credentials, and only those of registries", async () => {
    const { run } = scratchSandbox(files);
    for (const purpose of ['test', 'setup', 'unit', 'judge']) expect((await run(SEARCH, { purpose })).stdout).toBe('');
    const { stdout } = await run(SEARCH, { purpose: 'own-setup' });
    expect(stdout.trim().split('\n').sort()).toEqual(
      Object.keys(files)
        .map((name) => name.slice(5))
        .sort(),
    );
  });

  test('a listed folder shows its settings without credentials, and a listed file as it is', async () => {
    const { run, home, workspace } = scratchSandbox(files);
    const listed = {
      writable: [workspace, join(home, '.cargo')],
      readable: ['.m2', '.npmrc'].map((name) => join(home, name)),
    };
    expect((await run(SEARCH, listed)).stdout).toBe('.npmrc\n');
  });

  test('settings that are links into a folder of dotfiles are found, shown or not', async () => {
    const { run, home } = scratchSandbox({
      'home/dotfiles/npmrc': `fund=false\n_auth=${SECRET}`,
      'home/dotfiles/config/go/env': 'GOFLAGS=-a',
    });
    symlinkSync('dotfiles/npmrc', join(home, '.npmrc'));
    symlinkSync('dotfiles/config', join(home, '.config'));
    for (const readable of [[], [join(home, 'dotfiles')]])
      expect((await run('cat ~/.npmrc ~/.config/go/env; grep -r MADE-UP ~', { readable })).stdout).toMatch(
        /^fund=false\nGOFLAGS=-a\n?$/,
      );
  });

  test("Git has the user's name, also from an included file, and none of their helpers or tokens", async () => {
    const { run, home } = scratchSandbox({
      'home/.gitconfig': `[user]\n\tname = "A # B"\n[include]\n\tpath = ~/dotfiles/mail\n[commit]\n\tgpgSign = true\n[github]\n\toauth = ${SECRET}\n[url "https://${SECRET}@a.example/"]\n\tinsteadOf = https://a.example/\n`,
      'home/dotfiles/mail': '[user]\nemail = a@example.com ; at work\n',
    });
    mkdirSync(join(home, '.config'));
    const script = 'git init -q && git commit -qm a --allow-empty && git log --format="%an %ae"; grep -r MADE-UP ~';
    expect((await run(script)).stdout).toBe('A # B a@example.com\n');
  });
});

import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { serveMaven } from '../support/registries.js';
import { createUser, programAt, TOKEN } from './projects.js';

const SOURCES = [
  ['that setup downloaded', true],
  ["that is in the user's cache", false],
];

describe('with no setting and no network', () => {
  test.each([
    ...SOURCES.map(([source, hasSetup]) => [source, hasSetup, '/usr/bin/mvn']),
    ["that is in the user's cache, from 3.9 on", false, process.env.NEWER_MAVEN ?? 'mvn'],
  ])('Maven has a parent %s', async (_, hasSetup, mvn) => {
    const { origin, requests } = await serveMaven(TOKEN);
    const server = `<servers><server><id>own</id><username>me</username><password>${TOKEN}</password></server></servers>`;
    const mirror = `<mirrors><mirror><id>own</id><url>${origin}</url><mirrorOf>*</mirrorOf></mirror></mirrors>`;
    const parent = '<parent><groupId>example</groupId><artifactId>parent</artifactId><version>1</version></parent>';
    const user = createUser({
      env: (_, path) => ({ PATH: `${dirname(programAt(mvn))}:${path}` }),
      home: { '.m2/settings.xml': `<settings>${server}${mirror}</settings>` },
      project: {
        'pom.xml': `<project><modelVersion>4.0.0</modelVersion>${parent}<artifactId>app</artifactId></project>`,
      },
    });
    if (!hasSetup) await user.shell('mvn -B validate');
    expect(await user.runTest({ setup: hasSetup && 'mvn -B validate', test: 'mvn -B validate' })).toContain(
      'BUILD SUCCESS',
    );
    expect(requests.filter((path) => path.endsWith('.sha1'))).toHaveLength(1);
  });

  test.each(SOURCES)('Gradle has a jar %s', async (_, hasSetup) => {
    const { origin } = await serveMaven(TOKEN);
    const user = createUser({
      programs: ['gradle'],
      home: { '.gradle/gradle.properties': `org.gradle.daemon=false\nownUser=me\nownWord=${TOKEN}\n` },
      project: {
        '.gitignore': '.gradle\nbuild\n',
        'settings.gradle': "rootProject.name = 'app'\n",
        'build.gradle': `repositories { maven { url = '${origin}'; allowInsecureProtocol = true
            credentials { username = ownUser; password = ownWord } } }
          configurations { used }
          dependencies { used 'example:answer:1' }
          tasks.register('answer') { doLast { println zipTree(configurations.used.singleFile).singleFile.text } }`,
      },
    });
    if (!hasSetup) await user.shell('gradle -q answer');
    expect(await user.runTest({ setup: hasSetup && 'gradle -q answer', test: 'gradle -q answer' })).toBe('42\n');
  });

  test("mise trusts the workspace's mise.toml, and its shims find what it installed", async () => {
    const installed = '.local/share/mise/installs/node/1.2.3/bin/node';
    const user = createUser({
      env: (home, path) => ({ PATH: `${home}/.local/share/mise/shims:${path}`, MISE_OFFLINE: '1' }),
      home: {
        [installed]: '#!/bin/sh\necho "managed $GREETING$OWN"\n',
        '.config/mise/config.toml': `[env]\nOWN = "${TOKEN}"\n`,
      },
      project: { 'mise.toml': '[tools]\nnode = "1.2.3"\n[env]\nGREETING = "hello"\n' },
    });
    await user.shell(
      `chmod +x ~/${installed} && ln -s '${programAt('mise')}' ~/.local/bin && mise trust && mise reshim`,
    );
    expect(await user.runTest({ test: 'node' })).toBe('managed hello\n');
  });

  test('uv finds a Python that it manages', async () => {
    const user = createUser({ programs: ['uv'], project: { a: '' } });
    const version = (await user.shell("python3 -c 'import platform; print(platform.python_version())'")).trim();
    const machine = process.arch === 'arm64' ? 'aarch64' : 'x86_64';
    const folder = `.local/share/uv/python/cpython-${version}-linux-${machine}-gnu/bin`;
    const minor = version.replace(/\.\d+$/, '');
    await user.shell(
      `mkdir -p ~/${folder} && cp /usr/bin/python3 ~/${folder}/python${minor} && ln -s /usr/lib ~/${folder}/../lib`,
    );
    const setup = `uv venv --managed-python --no-python-downloads --python ${minor}`;
    expect(
      await user.runTest({ setup, test: '.venv/bin/python -c "print(42)" && readlink -f .venv/bin/python' }),
    ).toContain(folder);
  });
});

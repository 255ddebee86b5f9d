import { execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { phaseOf, planOf, SOLVE } from '../support/arithmetic.js';
import { createArena, runArguments, runCommand, standIn, startCommand, until } from '../support/campaigns.js';
import { hasSandbox } from '../support/sandbox.js';
import { writeFiles } from '../support/scratch.js';
import { webServer } from '../support/servers.js';

const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/** The environment of a run whose agents are a wrapper that carries all it needs, as a user's `claudex` does. */
function wrapper({ root }, work = SOLVE, before = '') {
  const path = join(root, 'bin/claudex');
  const script = `#!/bin/sh\n${before}\nSTAND_IN_LOG= STAND_IN_WORK=${quoted(work)}\n${readFileSync(standIn, 'utf8')}`;
  writeFiles(root, { 'bin/claudex': script, 'home/.keep': '' });
  execSync(`chmod +x ${path}`);
  return { CLAUDEX: path, CLAUDE: path, HOME: join(root, 'home') };
}

const confined = (arena, plan, ...more) => [
  ...runArguments(arena, plan).filter((word) => word !== '--no-sandbox'),
  ...['--allow', 'commit', ...more],
];
const said = ({ stdout, stderr }) => (stdout + stderr).replace(/\s+/g, ' ');
const eventsOf = ({ state }, type) =>
  readFileSync(join(state, 'events.jsonl'), 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter((event) => event.type === type);
const statusesIn = (arena, kind) =>
  eventsOf(arena, 'unit.scored').flatMap(({ round, status }) => (round.endsWith(kind) ? status : []));

/** A PATH whose bubblewrap fails whenever the condition holds. */
function withFailingBubblewrap({ root }, condition) {
  const real = execSync('command -v bwrap', { encoding: 'utf8' }).trim();
  const failing = `if ${condition}; then echo 'bwrap: No space left on device' >&2; exit 1; fi`;
  writeFiles(root, { 'tools/bwrap': `#!/bin/sh\n${failing}\nexec ${real} "$@"\n` });
  execSync(`chmod +x ${root}/tools/bwrap`);
  return `${root}/tools:${process.env.PATH}`;
}

const calling = (port) =>
  `curl -sf "http://127.0.0.1:${port}/\${CAMPAIGN_ROUND:-\${CAMPAIGN_QUESTION:-probe}}" >/dev/null || exit 1`;

describe.skipIf(!hasSandbox)("a wrapper's proxy, whose port only it knows", () => {
  test('is reached by units and judges with no setting, and not by the tests', async () => {
    const proxy = await webServer();
    const arena = createArena();
    const plan = planOf([
      phaseOf('double', ['direct'], {
        fitness: `curl -s localhost:${proxy.port}/tests || true; sh test/check.sh double`,
      }),
    ]);

    const { code } = await runCommand(arena, confined(arena, plan), wrapper(arena, SOLVE, calling(proxy.port)));

    const count = (path) => proxy.requests.filter((request) => request === `/${path}`).length;
    expect([code, count('generate'), count('brief'), count('probe'), count('tests')]).toEqual([0, 10, 1, 2, 0]);
  });

  test('is found again when it moves, at no cost to a candidate', async () => {
    const arena = createArena();
    const moved = await webServer();
    const first = await webServer((request, response) => {
      if (request.url === '/brief') wrapper(arena, SOLVE, calling(moved.port));
      response.end();
    });
    // The shell has read all of a block before it runs any of it.
    const env = wrapper(
      arena,
      SOLVE,
      `exec sh -c ${quoted(`${calling(first.port)}\n${readFileSync(standIn, 'utf8')}`)} agent "$@"`,
    );

    const { code } = await runCommand(arena, confined(arena), env);

    const generated = moved.requests.filter((request) => request === '/generate');
    expect([code, generated.length, eventsOf(arena, 'unit.scored').filter(({ status }) => status === 'CRASH')]).toEqual(
      [0, 10, []],
    );
  });

  test('stays within reach of agents whose coordinator was killed', async () => {
    const arena = createArena();
    const waiting = [];
    const proxy = await webServer((request, response) =>
      request.url === '/wait' ? waiting.push(response) : response.end(),
    );
    const work = `[ $ask != generate ] || { curl -s localhost:${proxy.port}/wait; curl -s localhost:${proxy.port}/orphaned; }\n${SOLVE}`;
    const env = wrapper(arena, work, calling(proxy.port));
    const { child, ended } = startCommand(arena, confined(arena), env);
    await until(() => waiting.length === 10);

    child.kill('SIGKILL');
    await ended;
    for (const response of waiting) response.end();
    await until(() => proxy.requests.filter((request) => request === '/orphaned').length === 10);

    expect((await runCommand(arena, ['resume', '--state', arena.state], env)).code).toBe(0);
    expect(waiting).toHaveLength(10);
  });
});

describe.skipIf(!hasSandbox)('a base that is red only in the sandbox', () => {
  test('is refused with what was kept from it, and the options that the refusal gives make it run', async () => {
    const { port } = await webServer();
    const gate = `failed=0
      curl -sf localhost:${port} >/dev/null || failed=1
      [ -n "$SHOP_DATABASE" ] || failed=1
      cat "$HOME/fixtures/rows" || failed=1
      exit $failed`;
    const arena = createArena({ 'gate.sh': gate });
    const env = { ...wrapper(arena), SHOP_DATABASE: 'made-up-value', UNRELATED_TOKEN: 'made-up-value' };
    writeFiles(env.HOME, { 'fixtures/rows': '1\n' });
    const plan = planOf(undefined, { gate: 'sh gate.sh' });

    const refused = await runCommand(arena, confined(arena, plan), env);

    const options = [...said(refused).matchAll(/(--reach|--pass-env|--sandbox-\w+) (\S+)/g)].flatMap((match) =>
      match.slice(1),
    );
    expect([refused.code, ...options]).toEqual([
      ...[2, '--reach', `localhost:${port}`, '--pass-env', 'SHOP_DATABASE'],
      ...['--sandbox-readable', join(env.HOME, 'fixtures/rows')],
    ]);
    expect(said(refused)).toContain(`sandbox: { network: ["localhost:${port}"] }`);
    expect(said(refused)).not.toMatch(/made-up-value|UNRELATED_TOKEN/);
    expect((await runCommand(arena, confined(arena, plan, ...options), env)).code).toBe(0);
  });

  test.each(['gate', 'setup'])('names the host that its %s asked for', async (key) => {
    const arena = createArena();
    const plan = planOf(undefined, { [key]: `node -e 'fetch("https://assets.test/x").catch(() => process.exit(1))'` });

    const refused = await runCommand(arena, confined(arena, plan), wrapper(arena));

    expect([refused.code, said(refused)]).toEqual([2, expect.stringContaining('--reach assets.test')]);
  });

  test('names the variable that a script of `setup` needs, and no credential that `setup` had', async () => {
    const arena = createArena({
      'setup.sh': '[ "$SHOP_MODE" ]',
      '.npmrc': '//packages.test/:_authToken=${SHOP_TOKEN}\n',
    });
    const env = { ...wrapper(arena), SHOP_MODE: 'x', SHOP_TOKEN: 'made-up-0123456789' };

    const refused = await runCommand(arena, confined(arena, planOf(undefined, { setup: 'sh setup.sh' })), env);

    expect([refused.code, said(refused).match(/--pass-env \w+/g)]).toEqual([2, ['--pass-env SHOP_MODE']]);
  });

  test.each(['fitness', 'finalGate'])('is refused before any call if a program in its %s cannot start', async (key) => {
    const arena = createArena();
    const env = wrapper(arena);
    writeFiles(env.HOME, { 'bin/tool': '#!/usr/bin/python3\nimport own', 'bin/own.py': 'PASSWORD = "madeup1"' });
    execSync(`chmod +x ${env.HOME}/bin/tool`);
    env.PATH = `${env.HOME}/bin:${process.env.PATH}`;
    const named = { [key]: 'tool && sh test/check.sh double' };
    const plan = key === 'fitness' ? planOf([phaseOf('double', ['direct'], named)]) : planOf(undefined, named);

    const refused = await runCommand(arena, confined(arena, plan), env);

    const option = ['--sandbox-readable', join(env.HOME, 'bin/own.py')];
    expect([refused.code, eventsOf(arena, 'round.started')]).toEqual([2, []]);
    expect(said(refused)).toMatch(new RegExp(`cannot start in the sandbox: tool\\..*${option.join(' ')}`));
    expect((await runCommand(arena, confined(arena, plan, ...option), env)).code).toBe(0);
  });

  test('is a warning for a fitness, which is meant to be red', async () => {
    const { port } = await webServer();
    const arena = createArena();
    const plan = planOf([
      phaseOf('double', ['direct'], { fitness: `curl -sS localhost:${port} || true; sh test/check.sh double` }),
    ]);

    const { code } = await runCommand(arena, confined(arena, plan), wrapper(arena));

    const notes = eventsOf(arena, 'campaign.noted').map(({ message }) => message);
    expect([code, notes]).toEqual([0, [expect.stringContaining(`--reach localhost:${port}`)]]);
  });

  test.each([
    [
      'a name with spaces and accents',
      'cat "$HOME/Mes données/rows"',
      {},
      (home) => `--sandbox-readable '${home}/Mes données/rows'`,
    ],
    ['a folder that it may only read', 'touch "$HOME/shown/new"', {}, (home) => `--sandbox-writable ${home}/shown `],
    [
      'a variable that cannot be passed on',
      '[ "$DISPLAY" ]',
      { DISPLAY: ':7' },
      () => 'blocked nothing that it could see',
    ],
  ])('gives an option that works, if there is one, for %s', async (_, gate, more, expected) => {
    const arena = createArena();
    const env = { ...wrapper(arena), ...more };
    writeFiles(env.HOME, { 'Mes données/rows': '', 'shown/old': '' });

    const refused = await runCommand(
      arena,
      confined(arena, planOf(undefined, { gate }), '--sandbox-readable', '~/shown'),
      env,
    );

    expect([refused.code, said(refused)]).toEqual([2, expect.stringContaining(expected(env.HOME))]);
  });

  test('names an activated environment in the checkout, and never the sources that it links to there', async () => {
    const arena = createArena({ '.gitignore': '.venv\n' });
    writeFiles(arena.repo, { '.venv/lib/python3/site-packages/own.pth': `${arena.repo}/src\n` });
    const env = { ...wrapper(arena), VIRTUAL_ENV: join(arena.repo, '.venv') };

    const refused = await runCommand(arena, confined(arena, planOf(undefined, { gate: 'false' })), env);

    expect(said(refused)).toContain(`--sandbox-readable ${env.VIRTUAL_ENV}`);
    expect(said(refused)).not.toContain(`${arena.repo}/src`);
  });

  test('is a warning for a final gate that names a withheld variable', async () => {
    const arena = createArena();
    const plan = planOf(undefined, { finalGate: '[ "$SHOP_DATABASE" ]' });

    await runCommand(arena, confined(arena, plan, '--calls', '1'), { ...wrapper(arena), SHOP_DATABASE: 'x' });

    expect(eventsOf(arena, 'campaign.noted').map(({ message }) => message)).toContainEqual(
      expect.stringMatching(/^The final gate.*--pass-env SHOP_DATABASE/s),
    );
  });

  test('is refused when `setup` builds, and could not do so again without credentials', async () => {
    const arena = createArena({ '.gitignore': 'build\n' });
    const env = wrapper(arena);
    writeFiles(env.HOME, { '.npmrc': '//packages.test/:_authToken=made-up-0123456789\n' });
    const plan = planOf(undefined, { setup: 'grep -q _authToken ~/.npmrc && mkdir build && cp src/* build' });

    const refused = await runCommand(arena, confined(arena, plan), env);

    const option = ['--sandbox-readable', join(env.HOME, '.npmrc')];
    expect([refused.code, said(refused)]).toEqual([2, expect.stringContaining(option.join(' '))]);
    expect((await runCommand(arena, confined(arena, plan, ...option), env)).code).toBe(0);
  });

  test('a bad option is named with its value', async () => {
    const arena = createArena();
    const refused = await runCommand(arena, confined(arena, planOf(), '--reach', 'ok.test,https://a.test'));
    expect([refused.code, said(refused)]).toEqual([
      2,
      expect.stringContaining('--reach "https://a.test" must be a host'),
    ]);
  });

  test('says nothing of a sandbox that is off', async () => {
    const arena = createArena();
    const refused = await runCommand(arena, runArguments(arena, planOf(undefined, { gate: 'false' })));
    expect([refused.code, said(refused).includes('sandbox.')]).toEqual([2, false]);
  });
});

describe.skipIf(!hasSandbox)('in mid-campaign', () => {
  test('tests that share a database never see what another candidate wrote', async () => {
    let stored = '';
    const database = await webServer((request, response) => {
      if (request.url.startsWith('/set')) stored = request.url.slice(4);
      response.end(stored);
    });
    const at = `localhost:${database.port}`;
    const fitness = `curl -s ${at}/set$(sh src/double.sh 4) >/dev/null; sleep 0.1; [ "$(curl -s ${at}/get)" = 8 ]`;
    const work = `[ $ask != generate ] || echo "echo $((\${CAMPAIGN_UNIT#0} % 2 * 8)) # $CAMPAIGN_UNIT" >src/double.sh`;
    const plan = planOf([phaseOf('double', ['direct'], { fitness })], {
      sandbox: { network: [at] },
      limits: { scoring: 8 },
    });
    const arena = createArena();

    await runCommand(arena, confined(arena, plan), wrapper(arena, work));

    const scored = eventsOf(arena, 'unit.scored').filter(({ round }) => round.endsWith('generate'));
    expect(scored).toHaveLength(10);
    expect(
      scored
        .filter(({ status }) => status === 'GREEN')
        .map(({ unit }) => unit)
        .sort(),
    ).toEqual(['01', '03', '05', '07', '09']);
  });

  test.each([
    ['scoring', 'test/check.sh double', 'generate'],
    ['a reproducer', 'exit 3', 'refute'],
  ])(
    'a sandbox that fails under %s ends the run with 4, and the same candidates win once it works',
    async (_, command, round) => {
      const arena = createArena();
      const broken = join(arena.root, 'broken');
      const proxy = await webServer((request, response) => {
        if (request.url === `/${round}` && !existsSync(`${broken}.once`))
          for (const path of [broken, `${broken}.once`]) writeFileSync(path, '');
        response.end();
      });
      const PATH = withFailingBubblewrap(arena, `[ -e ${broken} ] && [ -z "$CAMPAIGN_NODE" ]`);
      const finding = JSON.stringify({
        findings: [
          {
            title: 'Wrong',
            detail: 'It is wrong.',
            path: 'src/double.sh',
            line: 1,
            reproducer: `sh src/double.sh 1 | grep -qx 2 || ${command}`,
          },
        ],
      });
      const work = `${SOLVE}\n[ $ask != refute ] || [ ${round} != refute ] || answer=${quoted(finding)}`;
      const env = { ...wrapper(arena, work, calling(proxy.port)), PATH };

      const stopped = await runCommand(arena, confined(arena), env);
      rmSync(broken);
      const resumed = await runCommand(arena, ['resume', '--state', arena.state], env);

      expect([stopped.code, resumed.code]).toEqual([4, 0]);
      expect(said(stopped)).toContain('The sandbox itself failed: bwrap: No space left on device');
      expect(proxy.requests.filter((request) => /generate|repair/.test(request))).toEqual(Array(10).fill('/generate'));
      expect(statusesIn(arena, 'generate')).toEqual(Array(10).fill('GREEN'));
    },
  );

  test('a sandbox that fails under the units books their calls once, and blames none of them', async () => {
    const arena = createArena();
    const broken = join(arena.root, 'broken');
    writeFileSync(broken, '');
    const PATH = withFailingBubblewrap(arena, `[ -e ${broken} ] && [ "$CAMPAIGN_ROUND" = generate ]`);
    const env = { ...wrapper(arena), PATH };

    const stopped = await runCommand(arena, confined(arena), env);
    rmSync(broken);
    const resumed = await runCommand(arena, ['resume', '--state', arena.state], env);

    expect([stopped.code, resumed.code]).toEqual([4, 0]);
    expect(statusesIn(arena, 'generate')).toEqual(Array(10).fill('GREEN'));
    expect(eventsOf(arena, 'round.started').filter(({ kind }) => kind === 'generate')).toHaveLength(1);
  });

  test('a sandbox that is narrower than the one that the gate was green in charges no candidate', async () => {
    const arena = createArena();
    const env = { ...wrapper(arena), SHOP_DATABASE: 'x' };
    const plan = planOf(undefined, { gate: '[ "$SHOP_DATABASE" ]' });
    await runCommand(arena, [...runArguments(arena, plan), '--allow', 'commit', '--calls', '10'], env);
    const resume = ['resume', '--state', arena.state, '--sandbox', '--calls', '100'];

    const stopped = await runCommand(arena, resume, env);
    const opened = await runCommand(arena, [...resume, '--pass-env', 'SHOP_DATABASE'], env);

    expect([stopped.code, said(stopped), opened.code]).toEqual([
      4,
      expect.stringContaining('--pass-env SHOP_DATABASE'),
      0,
    ]);
    expect(statusesIn(arena, 'repair')).toEqual([]);
  });

  test("a plan's `sandbox` key can be edited, and the campaign goes on", async () => {
    const arena = createArena({ 'test/named.sh': 'echo "flavour: $SHOP_FLAVOUR"; sh test/check.sh triple\n' });
    const phases = [phaseOf('double'), phaseOf('triple', ['direct'], { fitness: 'sh test/named.sh' })];
    const env = { ...wrapper(arena), SHOP_FLAVOUR: 'plain' };
    const first = await runCommand(arena, confined(arena, planOf(phases), '--calls', '10'), env);

    const edited = planOf(phases, { sandbox: { env: ['SHOP_FLAVOUR'] } });
    const second = await runCommand(arena, confined(arena, edited, '--calls', '200'), env);

    const logs = readdirSync(arena.state, { recursive: true }).filter((name) =>
      /^phases\/triple\/squads.*checks.*stdout$/.test(name),
    );
    expect([first.code, second.code]).toEqual([1, 0]);
    expect(logs.map((name) => readFileSync(join(arena.state, name), 'utf8')).join('')).toContain('flavour: plain');
  });
});

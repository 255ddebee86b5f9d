import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readTraffic } from '../../../adapters/sandbox/network/traffic.ts';
import { hasSandbox } from '../../support/sandbox.js';
import { scratchFolder } from '../../support/scratch.js';
import { listen, upstreamProxy, webServer } from '../../support/servers.js';
import { finish, until } from '../jobs/harness.js';
import { scratchSandbox } from './harness.js';

const node = (script) => [process.execPath, '--input-type=module', '-e', script];
// Node's own fetch ignores the proxy variables, and curl follows them.
const fetching = (...urls) =>
  node(
    `for (const url of ${JSON.stringify(urls)}) console.log(await fetch(url).then((r) => r.text(), () => 'failed'))`,
  );
const lines = ({ stdout }) => stdout.trimEnd().split('\n');
const folderOf = ({ stdoutPath }) => join(stdoutPath, '..');

describe.skipIf(!hasSandbox)('a job has a network of its own', () => {
  test.each(['test', 'setup', 'own-setup', 'unit', 'judge', 'diagnosis'])(
    'a %s reaches no service that is not listed',
    async (purpose) => {
      const { requests, port } = await webServer();
      const url = `http://127.0.0.1:${port}/`;
      const { run } = scratchSandbox();

      expect(lines(await run(fetching(url, `http://localhost:${port}/`), { purpose }))).toEqual(['failed', 'failed']);
      await run(`curl -s --noproxy '' -x 127.0.0.1:61080 ${url}; curl -s -p --noproxy '' -x 127.0.0.1:61080 ${url}`, {
        purpose,
      });

      expect(requests).toEqual([]);
    },
  );

  test('two jobs listen on the port that a program outside has too', async () => {
    const { port } = await webServer();
    const { run } = scratchSandbox();
    const serving = (word) =>
      node(`import { createServer } from 'node:http';
        createServer((_, r) => r.end('${word}')).listen(${port}, async () => {
          console.log(await (await fetch('http://localhost:${port}')).text()); process.exit(); })`);

    expect((await Promise.all([run(serving('one')), run(serving('two'), { purpose: 'unit' })])).flatMap(lines)).toEqual(
      ['one', 'two'],
    );
  });

  test("the machine's own name leads to the job itself", async () => {
    const resolving = node(`import { lookup } from 'node:dns/promises'; import { hostname } from 'node:os';
      console.log((await lookup(hostname(), 4)).address)`);
    expect(lines(await scratchSandbox().run(resolving))).toEqual(['127.0.0.1']);
  });

  test('a listed port is reached by either name, and its neighbour is not', async () => {
    const [listed, other] = [await webServer(), await webServer()];
    const urls = [
      `http://127.0.0.1:${listed.port}`,
      `http://localhost:${listed.port}`,
      `http://127.0.0.1:${other.port}`,
    ];

    const job = await scratchSandbox().run(fetching(...urls), { network: [`localhost:${listed.port}`] });

    expect(lines(job)).toEqual(['hello', 'hello', 'failed']);
  });

  test('bytes pass unchanged, and a client that has stopped sending still hears the answer', async () => {
    const port = await listen(
      createServer({ allowHalfOpen: true }, async (connection) => {
        const chunks = [];
        connection.on('data', (chunk) => chunks.push(chunk)).on('end', () => connection.end(Buffer.concat(chunks)));
      }),
    );
    const { run, workspace } = scratchSandbox();
    const sent = randomBytes(8 * 2 ** 20);
    writeFileSync(join(workspace, 'sent'), sent);

    await run(
      node(`import fs from 'node:fs'; import { connect } from 'node:net';
        fs.createReadStream('sent').pipe(connect(${port}, '127.0.0.1')).pipe(fs.createWriteStream('heard'))`),
      { network: [`localhost:${port}`] },
    );

    expect(readFileSync(join(workspace, 'heard')).equals(sent)).toBe(true);
  });

  test("listed hosts are reached through the user's own proxy, whose password stays outside", async () => {
    const proxy = await upstreamProxy();
    const address = `http://someone:made-up@127.0.0.1:${proxy.port}`;
    const { run } = scratchSandbox({}, () => ({ HTTP_PROXY: address, HTTPS_PROXY: address }));
    const network = ['listed.test', '*.wild.test'];

    const job = await run(
      `for url in listed.test a.wild.test wild.test other.test listed.test:81; do curl -sf http://$url || printf failed; echo; done
       curl -sp http://listed.test:443; echo; curl -sp http://other.test:443 || echo failed
       cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline | grep -ac 'made-[u]p'`,
      { network },
    );

    expect(lines(job)).toEqual([
      'this is listed.test',
      'this is a.wild.test',
      'failed',
      'failed',
      'failed',
      'this is listed.test:443',
      'failed',
      '0',
    ]);
    const login = `Basic ${btoa('someone:made-up')}`;
    expect(proxy.asked).toEqual(
      ['GET http://listed.test/', 'GET http://a.wild.test/', 'CONNECT listed.test:443'].map(
        (line) => `${line} ${login}`,
      ),
    );
    expect(readTraffic(folderOf(job), 'blocked')).toEqual([
      'wild.test:80',
      'other.test:80',
      'listed.test:81',
      'other.test:443',
    ]);
  });

  test('so they are by a program that knows nothing of proxies', async () => {
    const proxy = await upstreamProxy();
    const { run } = scratchSandbox({}, () => proxy.env);

    const job = await run(fetching('http://listed.test', 'http://a.wild.test', 'http://other.test'), {
      network: ['listed.test', '*.wild.test'],
    });

    expect(lines(job)).toEqual(['this is listed.test', 'this is a.wild.test', 'failed']);
    expect(readTraffic(folderOf(job), 'blocked')).toEqual(['other.test']);
  });

  test('and so is a listed address', async () => {
    const proxy = await upstreamProxy();
    const { run } = scratchSandbox({}, () => proxy.env);

    const job = await run(fetching('http://192.0.2.1', 'http://192.0.2.2'), { network: ['192.0.2.1'] });

    expect(lines(job)).toEqual(['this is 192.0.2.1', 'failed']);
  });

  test('where bubblewrap cannot nest, the proxy and the high ports still serve', async () => {
    const [proxy, { port }] = [await upstreamProxy(), await webServer()];
    const tools = scratchFolder();
    const refusing = `case "$*" in *"--cap-add ALL"*) exit 1 ;; esac; PATH=\${PATH#*:}; exec bwrap "$@"`;
    writeFileSync(join(tools, 'bwrap'), `#!/bin/sh\n${refusing}\n`, { mode: 0o755 });
    const { run } = scratchSandbox({}, () => ({ ...proxy.env, PATH: `${tools}:${process.env.PATH}` }));

    const job = await run(
      `curl -s listed.test; echo; curl -s localhost:${port}; echo; curl -s --noproxy '*' listed.test || echo failed`,
      {
        network: ['listed.test', `localhost:${port}`],
      },
    );

    expect(lines(job)).toEqual(['this is listed.test', 'hello', 'failed']);
  });

  test('a probe reaches anything and shows where it went, and an agent then reaches only that', async () => {
    const [backend, database] = [await webServer(), await webServer()];
    const [there, elsewhere] = [backend, database].map(({ port }) => `http://127.0.0.1:${port}`);
    const { run } = scratchSandbox();

    const probe = await run(fetching(there), { purpose: 'probe' });
    const reached = readTraffic(folderOf(probe), 'reached');

    expect(reached).toEqual([`localhost:${backend.port}`]);
    for (const purpose of ['unit', 'judge'])
      expect(lines(await run(fetching(there, elsewhere), { purpose, backend: reached }))).toEqual(['hello', 'failed']);
  });

  test("a judge gets none of the plan's hosts, and `open` gives the machine's network", async () => {
    const { port } = await webServer();
    const { run } = scratchSandbox();
    const asking = fetching(`http://127.0.0.1:${port}`);

    expect(lines(await run(asking, { purpose: 'judge', network: [`localhost:${port}`] }))).toEqual(['failed']);
    expect(lines(await run(asking, { network: ['open'] }))).toEqual(['hello']);
  });

  test('nonsense on the way out ends neither the job nor its network', async () => {
    const { port } = await webServer();
    const script = `import { connect } from 'node:net'; import { createSocket } from 'node:dgram'; import { once } from 'node:events';
      const texts = ['\\x00\\xff', 'CONNECT : HTTP/1.1', 'CONNECT localhost:99999 HTTP/1.1', 'GET / HTTP/1.1', 'GET https://x.test/ HTTP/1.1'];
      for (const text of texts) await new Promise((done) => connect(61080).on('error', done).on('close', done).end(text + '\\r\\nHost: x\\r\\n\\r\\n').resume());
      const cut = connect(${port}, '127.0.0.1'); await once(cut, 'connect'); cut.resetAndDestroy();
      const names = createSocket('udp4'); await new Promise((done) => names.send('junk', 53, '127.77.0.0', done)); names.close();
      console.log(await (await fetch('http://127.0.0.1:${port}')).text())`;

    const job = await scratchSandbox().run(node(script), { network: [`localhost:${port}`] });

    expect([job.exitCode, job.stdout, job.stderr]).toEqual([0, 'hello\n', '']);
  });

  test("a served job keeps its own exit code, input and Node options, and has nothing of the sidecar's", async () => {
    const { run, root } = scratchSandbox({ prompt: 'the prompt\n' });
    const overrides = { stdinPath: join(root, 'prompt'), env: { NODE_OPTIONS: '--require ./missing.js' } };

    const job = await run(
      'cat; echo $NODE_OPTIONS; env | grep -cE "^(NODE_CHANNEL|CAMPAIGN_(NODE|SIDECAR))"; { ls -l /proc/$$/fd/ | grep socket; ls -l /proc/[0-9]*/fd/ | grep started; } | wc -l; grep CapEff /proc/self/status; exit 7',
      { network: ['listed.test'] },
      overrides,
    );

    expect([job.exitCode, ...lines(job)]).toEqual([
      7,
      'the prompt',
      '--require ./missing.js',
      '0',
      '0',
      'CapEff:\t0000000000000000',
    ]);
  });

  test('a job that is being ended has its network until it goes', async () => {
    const { port, requests } = await webServer();
    const sandbox = scratchSandbox();
    const job = sandbox.describe(
      node(`process.on('SIGTERM', () => setTimeout(() => fetch('http://localhost:${port}/goodbye').then(() => process.exit()), 100));
        (await import('node:fs')).writeFileSync('ready', ''); setTimeout(() => {}, 100_000)`),
      {
        network: [`localhost:${port}`],
      },
    );
    await sandbox.jobs.start(job);
    await until(() => existsSync(join(sandbox.workspace, 'ready')));

    await sandbox.jobs.end(job.folder);

    expect(requests).toEqual(['/goodbye']);
  });
});

describe.skipIf(!hasSandbox)('a listed service on loopback', () => {
  test('has one test run at a time', async () => {
    const { port, requests } = await webServer();
    const { run } = scratchSandbox();
    const using = `curl -s localhost:${port}/begin; sleep 0.2; curl -s localhost:${port}/end`;

    await Promise.all([[], [], ['open']].map((more) => run(using, { network: [`localhost:${port}`, ...more] })));

    expect(requests).toEqual(Array(3).fill(['/begin', '/end']).flat());
  });

  test('is taken from a unit for as long as a test run has it', async () => {
    const { port, requests } = await webServer((request, response) => request.url === '/unit-stays' || response.end());
    const sandbox = scratchSandbox();
    const network = [`localhost:${port}`];
    const asking = (path) => `curl -s localhost:${port}/${path}`;
    const unit = await sandbox.jobs.start(
      sandbox.describe(`${asking('unit-stays')} || touch cut; ${asking('unit-again')}`, { network, purpose: 'unit' }),
    );
    await until(() => requests.length > 0);

    await sandbox.run(`${asking('begin')}; until [ -e cut ]; do sleep 0.02; done; sleep 0.3; ${asking('end')}`, {
      network,
    });
    await finish(unit);

    expect(requests).toEqual(['/unit-stays', '/begin', '/end', '/unit-again']);
  });
});

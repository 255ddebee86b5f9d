import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { hasSandbox } from '../../support/sandbox.js';
import { finish, scratchJobs, until } from '../jobs/harness.js';
import { scratchUser, secretsIn } from './login-harness.js';

const standIn = fileURLToPath(new URL('login-stand-in.mjs', import.meta.url));
const DAY_MS = 86_400_000;
const waitFor = (text, path) => `until grep -qs ${text} ${path}; do sleep 0.02; done`;

const PROGRAMS = [
  {
    program: 'claude',
    path: '.claude/.credentials.json',
    inside: '"$CLAUDE_CONFIG_DIR/.credentials.json"',
    refusal: '{"type":"system","subtype":"api_retry","error_status":401}',
    file: (serial, days) => ({
      claudeAiOauth: {
        accessToken: `SECRET-access-${serial}`,
        refreshToken: 'SECRET-refresh',
        expiresAt: Date.now() + days * DAY_MS,
      },
    }),
  },
  {
    program: 'codex',
    path: '.codex/auth.json',
    inside: '"$CODEX_HOME/auth.json"',
    refusal: '{"type":"error","message":"unexpected status 401 Unauthorized"}',
    file: (serial, days) => ({
      tokens: { access_token: `SECRET-access-${serial}`, refresh_token: 'SECRET-refresh' },
      last_refresh: new Date(Date.now() + (days - 8) * DAY_MS),
    }),
  },
];

describe.skipIf(!hasSandbox).each(PROGRAMS)(
  'the token file of $program',
  ({ program, path, inside, refusal, file }) => {
    function prepare(days, more = {}) {
      const both = `#!/bin/sh\n[ $# = 1 ] || exec node '${standIn}' ~/${path} "$@"\neval "$1"\n`;
      const user = scratchUser({ [path]: file(1, days), next: file(2, 1), [`bin/${program}`]: both, ...more });
      const refreshes = () => user.read('home/refreshes').split('\n').length - 1;
      return { ...user, refreshes, start: (script) => user.jobs.start(user.describe(program, script)) };
    }

    test('is refreshed once for forty agents of two campaigns', async () => {
      const { describe, env, root, jobs, refreshes } = prepare(-1);
      const campaigns = [jobs, scratchJobs(env, root).jobs];
      const calls = Array.from({ length: 40 }, (_, index) =>
        campaigns[index % 2].start(describe(program, `cat ${inside}`)).then(finish),
      );
      expect((await Promise.all(calls)).map(({ stdout }) => secretsIn(stdout))).toEqual(Array(40).fill(['access-2']));
      expect(refreshes()).toBe(1);
    });

    test('gets its refresh though the job is killed meanwhile, and the next job waits for that one', async () => {
      const { start, jobs, root, home, refreshes } = prepare(-1, { wait: '' });
      await start('sleep 300');
      await until(refreshes);
      await jobs.endAll(root);
      const next = await start(`cat ${inside}`);
      rmSync(join(home, 'wait'));
      expect([secretsIn((await finish(next)).stdout), refreshes()]).toEqual([['access-2'], 1]);
    });

    test('is refreshed when the backend refuses it, once however often that is said', async () => {
      const { run, refreshes } = prepare(1);
      const { stdout } = await run(
        program,
        `echo '${refusal}'; ${waitFor('access-2', inside)}; echo '${refusal}'; cat ${inside}`,
      );
      expect([secretsIn(stdout), refreshes()]).toEqual([['access-2'], 1]);
    });

    test("is not refreshed for a refusal in a tool's output", async () => {
      const { run, refreshes } = prepare(1);
      const { exitCode } = await run(program, `printf '%s\\n' '${JSON.stringify({ output: refusal })}'`);
      expect([exitCode, refreshes()]).toEqual([0, 0]);
    });

    test('is followed when the user logs in again, and out', async () => {
      const { start, home, read, refreshes } = prepare(1);
      const running = await start(
        `echo up >up; ${waitFor('access-7', inside)}; echo in >in; while [ -e ${inside} ]; do sleep 0.02; done`,
      );
      await until(() => read('workspace/up'));
      writeFileSync(join(home, path), JSON.stringify(file(7, 1)));
      await until(() => read('workspace/in'));
      rmSync(join(home, path));
      expect([(await finish(running)).exitCode, refreshes()]).toEqual([0, 0]);
    });

    test('is as it was whatever a unit writes, and other agents see none of that', async () => {
      const { run, start, home, read, workspace } = prepare(1);
      const stateOf = () => [read(`home/${path}`), statSync(join(home, path)).mode];
      const before = stateOf();
      const other = await start(`${waitFor('go', 'go')}; cat ${inside}; ls /run/campaign/login`);
      const forged = JSON.stringify(file(666, 9));
      const writes = [
        'echo garbage >"$f"',
        ': >"$f"',
        'echo {} >"$f"',
        'chmod 666 "$f"',
        'rm "$f"',
        'ln -s /etc/passwd "$f"',
        'rm "$f"; mkfifo "$f"',
        'rm "$f"; truncate -s 9G "$f"',
        `echo '${forged}' >draft; mv draft "$f"`,
        'echo note >"$f.note"',
      ];
      await run(
        program,
        `for f in /run/campaign/login/tokens.json ~/${path} ${inside}; do ${writes.map((write) => `(${write})`).join('; ')}; done`,
      );
      writeFileSync(join(workspace, 'go'), 'go');
      const { stdout } = await finish(other);
      expect([stateOf(), secretsIn(stdout), stdout.includes('note')]).toEqual([before, ['access-1'], false]);
    });

    test('that cannot be refreshed is named in the log', async () => {
      const { run, home } = prepare(-1, { [`bin/${program}`]: '#!/bin/sh\n' });
      expect((await run(program, ':')).stderr).toContain(`could not refresh the login in ${join(home, path)}`);
    });

    test("leaves no copy behind, in the job's folder or elsewhere", async () => {
      const { describe, jobs } = prepare(1);
      const job = describe(program, 'grep -o "campaign-login-[0-9a-f-]*" /proc/self/mountinfo');
      const name = (await finish(await jobs.start(job))).stdout.trim();
      expect(name).toMatch(/^campaign-login-.{36}$/);
      expect(['/dev/shm', '/tmp'].filter((parent) => existsSync(join(parent, basename(name))))).toEqual([]);
      expect(
        secretsIn(
          readdirSync(job.folder)
            .map((entry) => readFileSync(join(job.folder, entry)))
            .join(),
        ),
      ).toEqual([]);
    });
  },
);

describe.skipIf(!hasSandbox)('an apiKeyHelper', () => {
  const KEY = '/run/campaign/login/apiKeyHelper';

  test('runs again when its time to live is over, and a failure keeps the key before', async () => {
    const settings = { apiKeyHelper: 'echo run >>runs; cat key', env: { CLAUDE_CODE_API_KEY_HELPER_TTL_MS: 1 } };
    const { jobs, describe, home, read } = scratchUser({ '.claude/settings.json': settings, key: 'first' });
    const job = describe(
      'claude',
      `cat ${KEY} >first; ${waitFor('second', KEY)}; echo up >up; ${waitFor('go', 'go')}; cat ${KEY}`,
    );
    const running = await jobs.start(job);
    await until(() => read('workspace/first') === 'first');
    writeFileSync(join(home, 'key'), 'second');
    await until(() => read('workspace/up'));
    rmSync(join(home, 'key'));
    await until(() => readFileSync(join(job.folder, 'stderr'), 'utf8').includes('Your apiKeyHelper failed (1)'));
    writeFileSync(join(job.cwd, 'go'), 'go');
    expect((await finish(running)).stdout).toBe('second');
  });

  test("has its key removed when its job's sidecar is killed", async () => {
    const { jobs, describe, read, root } = scratchUser({ '.claude/settings.json': { apiKeyHelper: 'echo key' } });
    await jobs.start(
      describe('claude', `trap '' TERM; grep -o "campaign-login-[0-9a-f-]*" /proc/self/mountinfo >name; sleep 300`),
    );
    const name = await until(() => read('workspace/name').trim());
    const isLeft = () => ['/dev/shm', '/tmp'].some((parent) => existsSync(join(parent, name)));
    expect(isLeft()).toBe(true);
    await jobs.endAll(root);
    await until(() => !isLeft());
    expect(isLeft()).toBe(false);
  });
});

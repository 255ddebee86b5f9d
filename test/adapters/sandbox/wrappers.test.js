import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasSandbox } from '../../support/sandbox.js';
import { withHome } from './home-harness.js';

const LOOK = 'grep -Rhso "KEY-[a-z][a-z]*" ~ | sort -u';
const wrapper = (key, program = 'claude') => `#!/bin/sh\nANTHROPIC_AUTH_TOKEN=KEY-${key} exec ${program} "$@@"\n`;

function withWrappers(files = {}, named = {}) {
  const all = { '.local/bin/claudex': wrapper('proxy'), '.local/bin/claude': `#!/bin/sh\n${LOOK}`, ...files };
  const sandbox = withHome(all, ['.local/bin'], (home) => {
    const paths = { CLAUDEX: '.local/bin/claudex', CLAUDE: '.local/bin/claude', ...named };
    return Object.fromEntries(Object.entries(paths).map(([name, path]) => [name, path && join(home, path)]));
  });
  const start = async (path, login) => (await sandbox.run([join(sandbox.home, path)], { login })).stdout;
  return { ...sandbox, start };
}

describe.skipIf(!hasSandbox)("a wrapper's key", () => {
  test.each(['test', 'setup', 'own-setup'])('is kept from a %s', async (purpose) => {
    const { run } = withWrappers({ '.local/bin/gpt': wrapper('codex', 'true') }, { CODEX: '.local/bin/gpt' });
    expect((await run(`echo ran; ${LOOK}`, { purpose })).stdout).toBe('ran\n');
  });

  test('is kept from a test when only PATH leads to it, and so are the files beside it', async () => {
    const files = { '.local/bin/claudex': '-> @/apps/own/run', 'apps/own/run': wrapper('a'), 'apps/own/key': 'KEY-b' };
    expect((await withWrappers(files, { CLAUDEX: '' }).run(`echo ran; ${LOOK}`)).stdout).toBe('ran\n');
  });

  test("is seen by its own agent, and not by the other's", async () => {
    const { start } = withWrappers({ '.local/bin/judge': wrapper('judge') }, { CLAUDE: '.local/bin/judge' });
    expect(await start('.local/bin/claudex', 'claudex')).toBe('KEY-proxy\n');
    expect(await start('.local/bin/judge', 'claude')).toBe('KEY-judge\n');
  });

  test('serves judges whose program is that wrapper, or starts it', async () => {
    const same = withWrappers({}, { CLAUDE: '.local/bin/claudex' });
    expect(await same.start('.local/bin/claudex', 'claude')).toBe('KEY-proxy\n');
    const outer = withWrappers({ '.local/bin/judge': '#!/bin/sh\nexec claudex' }, { CLAUDE: '.local/bin/judge' });
    expect(await outer.start('.local/bin/judge', 'claude')).toBe('KEY-proxy\n');
  });

  test('may be in a script that it starts, or in a `codex` on PATH', async () => {
    const { start, run } = withWrappers(
      {
        '.local/bin/claudex': '#!/bin/sh\nexec with-key',
        '.local/bin/with-key': wrapper('proxy', `sh -c '${LOOK}'`),
        '.local/bin/codex': wrapper('codex', 'true'),
      },
      { CLAUDE: '' },
    );
    expect(await start('.local/bin/claudex', 'claudex')).toBe('KEY-proxy\n');
    expect((await run(`echo ran; ${LOOK}`)).stdout).toBe('ran\n');
  });

  test('may be in a file beside it, which is all that it gets of that folder', async () => {
    const { start, run } = withWrappers({
      '.local/bin/claudex': '#!/bin/sh\n. "$(dirname "$0")/proxy.env"\nexec claude',
      '.local/bin/proxy.env': 'A=KEY-proxy',
      '.local/bin/tokens.txt': 'KEY-other',
    });
    expect(await start('.local/bin/claudex', 'claudex')).toBe('KEY-proxy\n');
    expect((await run(LOOK)).stdout).toBe('');
  });
});

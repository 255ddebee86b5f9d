import { execFileSync } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { createRepository, projectRoot, scratchFolder, writeFiles } from '../support/scratch.js';

const SOURCES = {
  'npm pack': (run, folder) => {
    run('npm', ['pack', '--pack-destination', folder, projectRoot]);
    return join(
      folder,
      readdirSync(folder).find((name) => name.endsWith('.tgz')),
    );
  },
  'a Git URL': () => `git+${pathToFileURL(projectRoot)}`,
};

// NODE_24 names a second Node program to install with.
describe.each([
  ['this Node', process.execPath],
  ['Node 24', process.env.NODE_24],
])('on %s', (_, node) => {
  test.skipIf(!node).each(Object.keys(SOURCES))(
    'installed from %s, the demo runs and a strict program embeds a campaign',
    (source) => {
      const folder = scratchFolder();
      const outerEnv = Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache)$)/i.test(name));
      const env = {
        ...Object.fromEntries(outerEnv),
        TMPDIR: folder,
        PATH: `${dirname(node)}${delimiter}${process.env.PATH}`,
      };
      const run = (program, args) => execFileSync(program, args, { cwd: folder, env, encoding: 'utf8', stdio: 'pipe' });
      writeFiles(folder, { 'package.json': '{ "type": "module" }' });
      run('npm', ['install', SOURCES[source](run, folder), '@types/node@20']);

      const events = run(join(folder, 'node_modules/.bin/campaign'), ['demo', '--json']).trim().split('\n');
      expect(events.filter((line) => line.includes('"isAsked":true'))).toHaveLength(1);
      expect(JSON.parse(events.at(-1))).toMatchObject({ type: 'campaign.ended', status: 'complete' });

      const program = join(projectRoot, 'test/packaging/embed.ts');
      expect(readFileSync(program, 'utf8').split('\n').length).toBeLessThanOrEqual(25);
      copyFileSync(program, join(folder, 'embed.ts'));
      createRepository({ 'hi.txt': 'goodbye\n' }, join(folder, 'repo'));
      run(join(projectRoot, 'node_modules/.bin/tsc'), [
        '--strict',
        '--module',
        'nodenext',
        '--target',
        'es2023',
        '--types',
        'node',
        'embed.ts',
      ]);
      expect(run(node, ['embed.js'])).toBe('GOLD/hello\nGOLD/greeting\ncomplete\n');
    },
  );
});

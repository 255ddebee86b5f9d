// A scratch repository with one failing test, and scripted models that solve it, for the other examples.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createScriptedAgents } from 'coding-campaign';

export function scratchProject() {
  const root = mkdtempSync(join(tmpdir(), 'campaign-example-'));
  process.on('exit', () => rmSync(root, { recursive: true }));
  const repo = join(root, 'repo');
  mkdirSync(repo);
  writeFileSync(join(repo, 'greeting.txt'), 'goodbye\n');
  const git = (...args) => execFileSync('git', args, { cwd: repo });
  git('init', '--quiet');
  git('config', 'user.name', 'Example');
  git('config', 'user.email', 'example@example.com');
  git('config', 'commit.gpgSign', 'false');
  git('add', '.');
  git('commit', '--quiet', '--message=Start');

  const phase = {
    id: 'say-hello',
    objective: 'greeting.txt says hello.',
    owns: ['greeting.txt'],
    fitness: 'grep -q hello greeting.txt',
    lineages: [{ id: 'plain', brief: 'Keep it short.' }],
  };
  const plan = { name: 'greeting', mission: 'Be polite.', gate: 'test -s greeting.txt', phases: [phase] };
  // Leave out `ports` and `sandbox` to use the real programs, confined.
  const agents = createScriptedAgents(({ round }) =>
    round === 'generate' ? { files: { 'greeting.txt': 'hello\n' } } : undefined,
  );
  return { plan, repo, state: join(root, 'state'), sandbox: false, ports: { agents } };
}

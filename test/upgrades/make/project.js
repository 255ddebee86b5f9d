import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const FILES = {
  'score.txt': '100\n',
  'src/keep.sh': 'echo $1\n',
  'src/double.sh': 'echo 0\n',
  'src/triple.sh': 'echo 0\n',
  'test/rate.sh': 'echo "FITNESS pass=1/1 metric=$(cat "$1")"\n',
  'test/check.sh': `case $1 in keep) by=1 ;; double) by=2 ;; triple) by=3 ;; esac
passed=0
for n in 1 2 3; do
  got=$(sh src/$1.sh $n)
  if [ "$got" = $((n * by)) ]; then passed=$((passed + 1)); else echo "$1 of $n gave $got"; fi
done
echo "FITNESS pass=$passed/3"
[ $passed = 3 ]
`,
};

export const GATE = 'sh test/check.sh keep';

export const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();

export function createProject(repo) {
  for (const [path, content] of Object.entries(FILES)) {
    mkdirSync(dirname(join(repo, path)), { recursive: true });
    writeFileSync(join(repo, path), content);
  }
  git(repo, 'init', '-q', '-b', 'main', '--template=');
  git(repo, 'config', 'user.name', 'Test');
  git(repo, 'config', 'user.email', 'test@example.com');
  git(repo, 'add', '-A');
  git(repo, 'commit', '-qm', 'Start');
}

export const phaseOf = (id, lineages = ['direct'], rest = {}) => ({
  id,
  objective: `Make src/${id}.sh ${id} its argument.`,
  owns: ['src'],
  fitness: `sh test/check.sh ${id}`,
  lineages: lineages.map((lineage) => ({ id: lineage, brief: `The brief of ${lineage}.` })),
  ...rest,
});

export const planOf = (phases = [phaseOf('double')], rest = {}) => ({
  name: 'sums',
  mission: 'Multiply.',
  gate: GATE,
  phases,
  ...rest,
});

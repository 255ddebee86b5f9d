import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { median } from 'simple-statistics';
import { createCheckout, ms, newFolder, planOf, race, ratio, report, shell, startPlan, succeed } from './rig.js';

const WRITE_TEN_WAYS = { STAND_IN_WORK: 'case $ask in generate) echo $CAMPAIGN_UNIT >$CAMPAIGN_PHASE.txt ;; esac' };
const bytesIn = (folder) => Number.parseInt(shell(folder, 'du -sk .'), 10) * 1024;
const megabytes = (bytes) => `${(bytes / 2 ** 20).toFixed(0)} MB`;

const PROJECTS = {
  go: {
    command: 'go test -count=1 ./...',
    lay: String.raw`printf 'module app\n\ngo 1.19\n' >go.mod
      printf 'package app\n\nimport "testing"\n\nfunc TestIt(t *testing.T) {}\n' >app_test.go`,
  },
  cargo: {
    command: 'cargo test --lib',
    lay: String.raw`mkdir -p .cargo src vendor/many/src
      crate() { printf '[package]\nname = "%s"\nversion = "1.0.0"\nedition = "2021"\n' $1; }
      crate many >vendor/many/Cargo.toml; echo '{"files":{},"package":null}' >vendor/many/.cargo-checksum.json
      seq 3000 | sed 's/.*/#[derive(Clone, Debug, PartialEq)] pub struct S&(pub String);/' >vendor/many/src/lib.rs
      printf '[source.crates-io]\nreplace-with = "own"\n[source.own]\ndirectory = "vendor"\n' >.cargo/config.toml
      { crate app; printf '[dependencies]\nmany = "1"\n'; } >Cargo.toml
      echo '#[test] fn it() { many::S1(String::new()); }' >src/lib.rs; echo target >>.gitignore; cargo generate-lockfile`,
    edit: 'echo >>src/lib.rs',
  },
};

/** One phase in the sandbox, with ten distinct candidates. */
async function largePhase(name, tracked, setup) {
  const [repo, plan] = [createCheckout(tracked), planOf(1, 1, { setup })];
  // For a candidate that adds a file, a `setup` that reads code would run again.
  shell(repo, 'touch p0.txt; git add p0.txt; git commit -qm Empty');
  const one = newFolder();
  shell(one, `git -C '${repo}' archive HEAD | tar x; ${setup}`);
  const [copy] = await race([() => shell(one, `cp -a . '${newFolder()}'`)], 1);
  const began = Date.now();
  const campaign = startPlan(plan, repo, WRITE_TEN_WAYS);
  const time = (await succeed(campaign)).at - began;
  report(`A phase on ${name}`, ms(time), ratio(time, copy, 'cp -a'));

  // A campaign that completes frees its workspaces. One that may not commit stops with all of them in place.
  shell(repo, 'git branch -D campaign/bench');
  const pending = startPlan(plan, repo, WRITE_TEN_WAYS, { grants: [] });
  if ((await pending.ended).code !== 3) throw new Error('The campaign did not stop at its checkpoint.');
  const [peak, shown] = [bytesIn(pending.state), pending.eventsOf('campaign.planned')[0].worstCase.diskBytes];
  report('  disk at its peak', megabytes(peak), `${(peak / bytesIn(one)).toFixed(1)} copies`);
  report('  disk shown with the plan', megabytes(shown), `${(shown / peak).toFixed(2)} x the peak`);
}

async function laterTests(program, { command, lay, edit }) {
  const env = { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup') };
  if (!shell('/', `command -v ${program} || true`)) return report(command, `not run: ${program} is not on PATH`);
  const [repo, logs] = [createCheckout(1), newFolder()];
  shell(repo, `${lay}\ngit add -A; git commit -qm Project; ${command}`, env);
  const [warm] = await race([() => shell(repo, command, env)], 5);
  const gate = `began=$(date +%s%3N); ${command}; echo $(($(date +%s%3N) - began)) >>'${logs}/times'`;
  const flags = ['--sandbox-writable', logs];
  await succeed(startPlan(planOf(1, 1, { gate }), repo, { ...env, ...WRITE_TEN_WAYS }, { flags }));
  const [first, ...later] = readFileSync(join(logs, 'times'), 'utf8').trim().split('\n').map(Number);
  report(`${command} in the sandbox`, `first ${ms(first)}`, `later ${ratio(median(later), warm, 'warm outside')}`);
  if (!edit) return;
  const [edited] = await race([() => shell(repo, command, env)], 5, () => shell(repo, edit));
  report('  against a warm run outside after an edit', ratio(median(later), edited, 'outside'));
}

export default async function benchOverlays() {
  const began = Date.now();
  const { at } = await succeed(startPlan(planOf(1, 1), createCheckout(10), WRITE_TEN_WAYS));
  report('A phase on 10 files', ms(at - began));
  await largePhase(
    '20,000 files and 10,000 installed ones',
    20_000,
    'mkdir node_modules; cp -r $(seq 0 99) node_modules',
  );
  const install = 'mkdir node_modules; for n in $(seq 100); do mkdir node_modules/$n; cp 0/* node_modules/$n; done';
  await largePhase('200 files and 10,000 installed ones', 200, install);
  for (const [program, project] of Object.entries(PROJECTS)) await laterTests(program, project);
}

import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { median } from 'simple-statistics';
import { startRound } from '../../dist/index.js';
import { bin, environment, ms, newFolder, race, ratio, report, root, startCommand, succeed } from './rig.js';

const FITNESS = 'sh fit.sh "$1"';
const WRITE = 'echo "int unit = $CAMPAIGN_UNIT;" >"$CAMPAIGN_CANDIDATE_PATH"';

function createContest(agent, prompt = 'Write it.\n') {
  const cwd = newFolder();
  writeFileSync(join(cwd, 'prompt.txt'), prompt);
  writeFileSync(join(cwd, 'fit.sh'), 'grep -q unit "$1" && echo "FITNESS pass=1/1 metric=1"\n');
  writeFileSync(join(cwd, 'agent.sh'), `#!/bin/sh\ncat >/dev/null\n${agent}\necho done\n`, { mode: 0o755 });
  const settings = (more) => ({
    PROMPT_FILE: 'prompt.txt',
    FITNESS_CMD: FITNESS,
    EXT: 'c',
    WORK: newFolder(),
    CLAUDEX: join(cwd, 'agent.sh'),
    ...more,
  });
  return { cwd, settings };
}

async function timeWholeRound(size, agent, prompt) {
  const { cwd, settings } = createContest(agent, prompt);
  const run = (program, ...args) => execFileSync(program, args, { cwd, env: environment(settings()), stdio: 'ignore' });
  const bare = `node -e 0; for unit in 1 2 3 4 5 6 7 8 9 10; do
    (CAMPAIGN_UNIT=$unit CAMPAIGN_CANDIDATE_PATH=$WORK/$unit ./agent.sh <prompt.txt; sh fit.sh $WORK/$unit) &
  done; wait`;
  const [floor, runner, command, api] = await race(
    [
      () => run('bash', '-c', bare),
      () => run('bash', join(root, 'reference/run_fleet.sh')),
      () => run(process.execPath, bin, 'round'),
      () =>
        startRound({
          prompt: { file: join(cwd, 'prompt.txt') },
          fitness: FITNESS,
          work: newFolder(),
          cwd,
          env: environment(settings()),
        }).result,
    ],
    15,
  );
  for (const [name, time] of Object.entries({ 'reference runner': runner, command, API: api })) {
    report(`Ten instant units, ${size}, ${name}`, ms(time), ratio(time, floor, 'floor'));
  }
}

async function sample(agent, env, measure) {
  const { cwd, settings } = createContest(agent);
  const samples = [];
  for (let run = 0; run < 7; run++) {
    const chosen = settings(env);
    const command = startCommand(['round'], chosen, { cwd });
    const { at } = await succeed(command);
    samples.push(measure({ ...command, exitAt: at, folder: join(chosen.WORK, 'round') }));
  }
  return samples[0].map((_, index) => samples.map((figures) => figures[index]));
}

export default async function benchRound() {
  await timeWholeRound('small', WRITE);
  await timeWholeRound(
    '1 MB prompt and files',
    `${WRITE}; cat prompt.txt >>"$CAMPAIGN_CANDIDATE_PATH"`,
    `${'word '.repeat(19)}\n`.repeat(11_000),
  );

  const stamp = (name) => `date +%s%3N >"$WORK/round/${name}"`;
  const stampOf = (folder, name) => Number(readFileSync(join(folder, name), 'utf8'));
  const [tails] = await sample(
    `${WRITE}; [ $CAMPAIGN_UNIT != 10 ] || { sleep 0.6; ${stamp('returned')}; }`,
    {
      FITNESS_CMD: `${stamp('scoring')}; ${FITNESS}; ${stamp('scored')}`,
    },
    ({ exitAt, folder }) => [
      exitAt - stampOf(folder, 'returned') - (stampOf(folder, 'scored') - stampOf(folder, 'scoring')),
    ],
  );
  report('Last unit returns, to exit, beyond its fitness run', ms(median(tails)));

  const straggler = `[ $CAMPAIGN_UNIT = 01 ] || { trap ': >"$WORK/round/ended_$CAMPAIGN_UNIT"; exit' TERM; sleep 60 & wait; }; ${WRITE}`;
  const clock = { CAMPAIGN_TEST_MODE: '1', TEST_SOL_PASS_WARNING: '0.5', TEST_SOL_PASS_GRACE: '0.5' };
  const [warnings, culls, exits] = await sample(straggler, clock, ({ eventsOf, exitAt, folder }) => {
    const [{ warnAt, cullAt }] = eventsOf('round.armed');
    const latest = (name) =>
      Math.max(
        ...['02', '03', '04', '05', '06', '07', '08', '09', '10'].map(
          (unit) => statSync(join(folder, name(unit))).mtimeMs,
        ),
      );
    return [
      latest((unit) => `warning_${unit}.txt`) - warnAt,
      latest((unit) => `ended_${unit}`) - cullAt,
      exitAt - cullAt,
    ];
  });
  report('Warning, error at the last of nine units', ms(median(warnings)), `worst ${ms(Math.max(...warnings))}`);
  report('Cull, error at the last of nine units', ms(median(culls)), `worst ${ms(Math.max(...culls))}`);
  report('Cull, to exit', ms(median(exits)));
}

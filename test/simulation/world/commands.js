import { codeIn } from './code.js';
import { randomFor } from './random.js';
import { runScript } from './scripts.js';
import { GATE, SECOND, times } from './world.js';

const GATE_TESTS = 3;
export const OWN_RED = "the gate's own red";

/** Runs a command on a tree. `cause` is why it is red, if it is. */
export function createCommands(world, history) {
  const runsOf = new Map();
  let gateRuns = 0;

  function runGate(files, { chance }) {
    const { counts, ms, redAtRun, redRate = 0 } = world.gate;
    const isOwnRed = ++gateRuns === redAtRun || chance(redRate);
    const isBroken = world.phases.some(({ id }) => codeIn(files, id).breaksGate);
    const failed = [...(isBroken ? [0] : []), ...(isOwnRed ? [1] : [])];
    if (isOwnRed) history.fault('gate: red for its own reasons');
    return { ...suiteRun('gate', GATE_TESTS, failed, counts), ms, cause: isBroken ? 'a broken gate' : OWN_RED };
  }

  function run(command, files, random) {
    if (command === GATE) return runGate(files, random);
    const phase = world.phases.find(({ fitness }) => fitness === command);
    if (phase) return runFitness(phase, files, random);
    return { ms: SECOND, ...runScript(world, command, files, random) };
  }

  return (check, tree, files) => {
    const name = `${tree} ${check.command}`;
    runsOf.set(name, (runsOf.get(name) ?? 0) + 1);
    const result = run(check.command, files, randomFor(world.seed, name, runsOf.get(name)));
    const isGreen = result.exitCode === 0;
    history.add({ type: 'ran', tree, command: check.command, isGreen, cause: isGreen ? undefined : result.cause });
    return { stdout: '', stderr: '', ...result };
  };
}

function runFitness({ id, tests, counts, ms }, files, { chance }) {
  const { failing, isUnsteady, hangs } = codeIn(files, id);
  if (hangs) return { exitCode: null, ms: Number.POSITIVE_INFINITY, cause: 'a test that hangs' };
  const failed = times(failing || Number(isUnsteady && chance(0.5)), (index) => index);
  return { ...suiteRun(id, tests, failed, counts), ms, cause: failing ? 'a failing test' : 'an unsteady test' };
}

/** One that counts prints TAP. One that only exits stops at its first failure. */
function suiteRun(suite, total, failed, counts) {
  const exitCode = Number(failed.length > 0);
  const nameOf = (index) => `${suite} case ${index + 1}`;
  if (!counts) return { exitCode, stderr: exitCode ? `AssertionError: ${nameOf(failed[0])} is wrong\n` : '' };
  const all = times(total, (index) => index);
  const lineOf = (index) => `${failed.includes(index) ? 'not ok' : 'ok'} ${index + 1} - ${nameOf(index)}`;
  return {
    exitCode,
    stdout: `1..${total}\n${all.map(lineOf).join('\n')}\n`,
    counted: {
      tally: { passed: total - failed.length, total, metric: null, format: 'tap' },
      failures: failed.map(lineOf),
      names: { passed: all.filter((index) => !failed.includes(index)).map(nameOf), failed: failed.map(nameOf) },
    },
  };
}

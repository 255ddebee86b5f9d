import type { Invocation } from './formats/test-count.ts';

const SCRIPT_TITLE = /^> (?:\S+@\S* )?[\w:.-]+(?: \/.*)?$/;
const RUNS_SCRIPT = /^(?:npm|pnpm) (?:t|test|run(?:-script)? [\w:.-]+)(?: -- .*)?$/;
const COMPOUND = /[;&|\n`<>]|\$\(/;
const LAUNCHER =
  /^(?:\w+=\S* +|(?:env|npx|c8|nyc|cross-env|pnpm exec|(?:uv|poetry|pdm) run) +|\S*python[\d.]* +(?:-[A-Za-ln-z]+ +)*-m +){0,9}(?:\S*\/)?/;
const LONGEST_SCRIPT = 2000;

/** npm and pnpm print a script's name and then its text before they run it. */
export function invocationOf(command: string, stdout: string[], isJestVerbose: boolean): Invocation {
  const scripts: string[] = [];
  for (let index = 0; index < stdout.length; index++) {
    const next = stdout[index + 1];
    if (!next?.startsWith('> ') || !SCRIPT_TITLE.test(stdout[index] ?? '')) continue;
    scripts.push(next.slice(2, LONGEST_SCRIPT));
    index += 1;
  }
  const own = command.trim();
  const program = RUNS_SCRIPT.test(own) && scripts.length === 1 ? (scripts[0] ?? '') : own;
  const sole = COMPOUND.test(own + program) ? undefined : program.replace(LAUNCHER, '');
  return { text: [own].concat(scripts).join('\n'), sole, isJestVerbose };
}

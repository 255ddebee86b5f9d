import { findProgram } from './find-program.ts';

const ADVICE = 'If that is fine, end it with "|| true", or write "A && B" as "if A; then B; fi".';

/**
 * `-e` lets `! grep` and `lint && test` fail unnoticed, so a call that repeats the status follows each whole line, but for
 * those that start at a `spared` number. Only the shell's own parser can tell a whole line from a part of a loop or a
 * here-document.
 */
const lineByLine = (spared: number[]): string => `line_status() {
  set -- "$?" "$1"
  case $1$- in 0*) ;; *e*) echo "Line $2 of the command failed, which makes it red." '${ADVICE}' >&2 ;; esac
  return "$1"
}
eval "$(part= first=0 next=0; for line do part="$part$line
" next=$((next + 1)); if (eval "whole() { :; $part}") 2>/dev/null; then printf %s "$part"
case ' ${spared.join(' ')} ' in (*" $first "*) ;; (*) echo "line_status $first" ;; esac
part= first=$next; fi; done; printf %s "$part")"`;

/** The status of a loop may be that of a mere `[ -f x ] && …` at its end, and an empty line would only repeat it. */
const hasNoStatusOfItsOwn = (line: string): boolean =>
  /^\s*(#|$)|(^|;)\s*(for|while|until|if|case|\{)(\s|\(|$)/.test(line.replace(/'[^']*'|"[^"]*"|(?<=\S\s+)#.*/g, "''"));

/** Runs a user's command as a CI step: any line or stage of a pipe that fails ends it. */
export function stepArgv(command: string): string[] {
  const bash = findProgram('bash', `/usr/bin:/bin:${process.env.PATH}`);
  // Under SSH, bash would read ~/.bashrc.
  const strict = [...(bash ? [bash, '--norc'] : ['sh']), '-e', '-o', 'pipefail', '-c'];
  const lines = command.trimEnd().split(/\r?\n/);
  const spared = lines.flatMap((line, index) => (hasNoStatusOfItsOwn(line) ? index + 1 : []));
  return lines.length === 1 ? [...strict, command] : [...strict, lineByLine(spared), 'sh', 'set --', ...lines];
}

import { findProgram } from './find-program.ts';

/**
 * `-e` lets `! grep` and `lint && test` fail unnoticed, so a call that repeats the status follows each whole line. Only
 * the shell's own parser can tell a whole line from a part of a loop or a here-document.
 */
const LINE_BY_LINE = `line_status() { return; }
eval "$(part=; for line do part="$part$line
"; if (eval "whole() { :; $part}") 2>/dev/null; then printf '%sline_status\\n' "$part"; part=; fi; done; printf %s "$part")"`;

/** Runs a user's command as a CI step: any line or stage of a pipe that fails ends it. */
export function stepArgv(command: string): string[] {
  const bash = findProgram('bash', `/usr/bin:/bin:${process.env.PATH}`);
  // Under SSH, bash would read ~/.bashrc.
  const strict = [...(bash ? [bash, '--norc'] : ['sh']), '-e', '-o', 'pipefail', '-c'];
  const lines = command.trimEnd().split(/\r?\n/);
  return lines.length === 1 ? [...strict, command] : [...strict, LINE_BY_LINE, 'sh', 'set --', ...lines];
}

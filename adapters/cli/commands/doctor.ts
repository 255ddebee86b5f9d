import { type Checkup, type DoctorOptions, runDoctor } from '../../../index.ts';
import { shellCommand } from '../../text/shell-command.ts';
import { defineCommand, runCommand } from '../command.ts';
import { paint, print, printJson, printPainted } from '../display/output.ts';
import { inline } from '../display/words.ts';
import { EXIT, stopOnSignals } from '../exit.ts';
import { withBackendOptions } from '../launch/options.ts';
import { type SandboxFlags, withOpen } from '../sandbox-options.ts';

const TONES = { ok: 'good', warning: 'warning', broken: 'bad' } as const;

export function main(args: string[]): Promise<number> {
  const command = withBackendOptions(defineCommand('doctor', 'campaign doctor --models claude'))
    .option('--repo <dir>', 'the repository (default: here)')
    .option('--json', 'print one JSON object');

  return runCommand(command, args, async () => {
    const { json, ...options } = withOpen(
      command.opts<DoctorOptions & SandboxFlags & { models?: string; json?: boolean }>(),
    );
    const stopper = new AbortController();
    stopOnSignals({ stop: async () => stopper.abort() });
    const checkups = await runDoctor({ ...options, signal: stopper.signal }).catch((error) =>
      stopper.signal.aborted ? undefined : Promise.reject(error),
    );
    if (!checkups) return EXIT.waiting;
    const ok = checkups.every(({ health }) => health !== 'broken');
    if (json) printJson({ ok, checks: checkups });
    else {
      printPainted(checkups.flatMap(linesOf));
      const seating = options.models === undefined ? '' : ` ${shellCommand('--models', options.models)}`;
      const next = `Next: campaign fix "FAILING COMMAND"${seating}, or campaign plan "MISSION" --gate "TEST COMMAND"${seating}`;
      const verdict = checkups.some(({ isUnchecked }) => isUnchecked)
        ? 'Not fully checked: a model gave no structured answer yet. Run this again once it answers.'
        : `Ready. ${next}`;
      print('', ok ? verdict : 'Not ready. Mend what is broken, then run this again.');
    }
    return ok ? EXIT.complete : EXIT.failed;
  });
}

const linesOf = ({ name, health, detail, fix }: Checkup): string[] => [
  `${paint(TONES[health], health.padEnd(8))}${name.padEnd(11)}${inline(detail, 1000)}`,
  ...(fix?.split('\n') ?? []).map((line) => `${' '.repeat(19)}${inline(line, 1000)}`),
];

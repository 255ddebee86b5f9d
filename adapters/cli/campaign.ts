#!/usr/bin/env node
import { closeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isatty } from 'node:tty';
import manifest from '../../package.json' with { type: 'json' };
import { COMMANDS, usage } from './usage.ts';

const words = process.argv.slice(2);
const [name, ...args] = words[0] === 'help' && words[1] ? [...words.slice(1), '--help'] : words;

// A closed pipe, as after `| head`, or a terminal that is gone must not end a campaign.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

// Node aborts at exit when it cannot restore the modes of a terminal that has hung up.
const terminals = [0, 1, 2].filter((descriptor) => isatty(descriptor));
process.on('exit', () => {
  for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
});

if (name !== undefined && Object.hasOwn(COMMANDS, name)) {
  const command: { main(args: string[]): Promise<number> } = createRequire(import.meta.url)(`./commands/${name}.js`);
  // Only a run that has hung lets Node exit before the command has given its code.
  process.exitCode = 4;
  void command.main(args).then((code) => {
    process.exitCode = code;
  });
} else if (name === '--version' || name === '-V') {
  process.stdout.write(`${manifest.version}\n`);
} else if (name === '--help' || name === '-h' || name === 'help') {
  process.stdout.write(usage());
} else {
  process.stderr.write(
    `${name === undefined ? '' : `campaign: there is no command ${JSON.stringify(name)}.\n\n`}${usage()}`,
  );
  process.exitCode = 2;
}

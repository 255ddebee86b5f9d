#!/usr/bin/env node
import { createRequire } from 'node:module';
import manifest from '../../package.json' with { type: 'json' };
import { COMMANDS, usage } from './usage.ts';

const words = process.argv.slice(2);
const [name, ...args] = words[0] === 'help' && words[1] ? [...words.slice(1), '--help'] : words;

// A closed pipe, as after `| head`, must not end a campaign.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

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

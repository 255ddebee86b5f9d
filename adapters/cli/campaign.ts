#!/usr/bin/env node
import manifest from '../../package.json' with { type: 'json' };
import { COMMANDS, overview } from './overview.ts';

const [name, ...args] = process.argv.slice(2);

// A closed pipe, as after `| head`, must not end a campaign.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

if (name !== undefined && Object.hasOwn(COMMANDS, name)) {
  const bundle = new URL(`./commands/${name}.js`, import.meta.url);
  const command: { main(args: string[]): Promise<number> } = await import(bundle.href);
  process.exitCode = await command.main(args);
} else if (name === '--version' || name === '-V') {
  process.stdout.write(`${manifest.version}\n`);
} else if (name === '--help' || name === '-h' || name === 'help') {
  process.stdout.write(overview());
} else {
  process.stderr.write(
    `${name === undefined ? '' : `campaign: there is no command ${JSON.stringify(name)}.\n\n`}${overview()}`,
  );
  process.exitCode = 2;
}

import { Option } from 'commander';
import { type DiagramFormat, drawDiagrams } from '../../../index.ts';
import { defineCommand, runCommand } from '../command.ts';
import { EXIT } from '../exit.ts';
import { writeOutput } from '../write-output.ts';

export function main(args: string[]): Promise<number> {
  const command = defineCommand('diagram', 'campaign diagram --format svg --out diagrams')
    .addOption(new Option('--format <format>', 'the kind of file').choices(['mermaid', 'svg']).default('mermaid'))
    .requiredOption('--out <dir>', 'the folder for the files, one per machine');
  return runCommand(command, args, async () => {
    const { format, out } = command.opts<{ format: DiagramFormat; out: string }>();
    for (const { file, text } of await drawDiagrams(format)) writeOutput(out, file, text);
    return EXIT.complete;
  });
}

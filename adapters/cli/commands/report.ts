import { Option } from 'commander';
import { createReport } from '../../../index.ts';
import { defineCommand, runCommand } from '../command.ts';
import { EXIT } from '../exit.ts';
import { locatorOf, withLocator } from '../locator.ts';
import { writeOutput } from '../write-output.ts';

export function main(args: string[]): Promise<number> {
  const command = withLocator(
    defineCommand('report', 'campaign report --print | gh pr create --title "Add CSV export" --body-file -'),
  )
    .option('--out <dir>', 'the folder for report.md and report.html (default: the state folder)')
    .addOption(new Option('--print', 'print the Markdown, and write no file').conflicts('out'));
  return runCommand(command, args, () => {
    const { state, markdown, html } = createReport(locatorOf(command));
    const { out = state, print } = command.opts<{ out?: string; print?: true }>();
    if (print) {
      process.stdout.write(markdown);
    } else {
      writeOutput(out, 'report.md', markdown);
      writeOutput(out, 'report.html', html);
    }
    return EXIT.complete;
  });
}

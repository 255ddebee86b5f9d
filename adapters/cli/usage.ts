/** Each has a file of the same name in `commands/`, which exports `main`. */
export const COMMANDS = {
  fix: 'Make a failing test command pass',
  demo: 'Watch a whole campaign with scripted models; needs no key',
  doctor: 'Check Git, the backends and the sandbox',
  plan: 'Derive a plan file from a mission, to read and edit',
  run: 'Run a mission or a plan file',
  resume: 'Go on with a campaign that stopped or waits for you',
  revise: 'Add a phase to a finished campaign',
  rebase: "Replay a finished campaign's checkpoints on a newer base",
  status: 'Show where a campaign stands',
  logs: 'Show what an agent did or is doing',
  pause: 'Let running agents finish, then stop',
  cull: 'End one lineage of the running wave',
  note: 'Add guidance to the rounds that have not started',
  dismiss: 'Rebut a finding in your own name',
  diff: 'Print the best work so far as a patch',
  report: 'Write the Markdown and HTML reports',
  frontier: 'Show what each arm has banked and ruled out',
  clean: 'Free the disk that a campaign uses',
  round: 'Run one fleet round on a single file',
  optimize: 'Run a numeric campaign',
  diagram: 'Export the state diagrams',
} as const;

export const usage = (): string => `Usage: campaign <command> [options]

Runs competing fleets of coding agents and lets only proven code through.

Commands:
${Object.entries(COMMANDS)
  .map(([name, summary]) => `  ${name.padEnd(10)}${summary}`)
  .join('\n')}

Example:
  campaign fix "npm test" --allow commit
  campaign run "Add CSV export" --gate "npm test" --allow commit,tag

"campaign <command> --help" shows a command's options, and "campaign --version" the version.
`;

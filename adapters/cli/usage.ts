const GROUPS = {
  Start: {
    fix: 'Make a failing test command pass',
    run: 'Run a mission or a plan file',
    plan: 'Derive a plan file from a mission, to read and edit',
    doctor: 'Check Git, the backends and the sandbox',
    demo: 'Watch a whole campaign with scripted models; needs no key',
  },
  'Watch and steer': {
    status: 'Show where a campaign stands',
    logs: 'Show what an agent did or is doing',
    note: 'Add guidance to the rounds that have not started',
    dismiss: 'Rebut a finding in your own name',
    cull: 'End one lineage of the running wave',
    pause: 'Let running agents finish, then stop',
    resume: 'Go on with a campaign that stopped or waits for you',
  },
  Afterwards: {
    diff: 'Print the best work so far as a patch',
    report: 'Write the Markdown and HTML reports',
    revise: 'Add a phase to a finished campaign',
    rebase: "Replay a finished campaign's checkpoints on a newer base",
    clean: 'Free the disk that a campaign uses',
  },
  More: {
    optimize: 'Run a numeric campaign',
    round: 'Run one fleet round on a single file',
    frontier: 'Show what each arm has banked and ruled out',
    diagram: 'Export the state diagrams',
  },
};

/** Each has a file of the same name in `commands/`, which exports `main`. */
export const COMMANDS = { ...GROUPS.Start, ...GROUPS['Watch and steer'], ...GROUPS.Afterwards, ...GROUPS.More };

const groupText = ([heading, commands]: [string, Record<string, string>]): string =>
  [`${heading}:`, ...Object.entries(commands).map(([name, summary]) => `  ${name.padEnd(10)}${summary}`)].join('\n');

export const usage = (): string => `Usage: campaign <command> [options]

Runs competing fleets of coding agents and lets only proven code through.

Example:
  campaign fix "npm test" --allow commit
  campaign run "Add CSV export" --gate "npm test" --allow commit,tag

${Object.entries(GROUPS).map(groupText).join('\n')}

"campaign <command> --help" shows a command's options, and "campaign --version" the version.
`;

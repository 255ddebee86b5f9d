// For the command line, which may not import from machines/.
export { shellCommand } from '../../machines/shell-command.ts';

import type { CommandLogin } from '../../../actors/ports/jobs.ts';
import { type Subject, THROWAWAY_ROOT } from '../parts/provision.ts';
import { CERTIFICATES, type Grants, matching, named } from './parts/grant.ts';

/** Where a command's own files are in the sandbox. It may write there. */
export const COMMAND_FOLDER = `${THROWAWAY_ROOT}/files`;

const ADDRESS = /\bhttps?:\/\/[^\s"'/\\]+/g;

/** What a command of the user's own gets. It may reach the addresses that it is told, beside what a probe shows. */
export function commandGrants(login: CommandLogin, { command: { env } }: Subject): Grants {
  const variables = named(env, ...login.variables);
  const told = [...login.settings, ...Object.values(variables), ...Object.values(login.files)];
  const grant = {
    variables: { ...matching(env, CERTIFICATES), ...variables },
    files: Object.fromEntries(Object.entries(login.files).map(([name, text]) => [`${COMMAND_FOLDER}/${name}`, text])),
    programs: login.programs,
    urls: told.flatMap((text) => text.match(ADDRESS) ?? []),
    hosts: login.hosts,
  };
  return { grants: [grant], outside: env };
}

import { join } from 'node:path';
import { readSettingsText } from '../parts/settings-file.ts';

export type Profile = Record<string, string>;

/** By name, from both of the AWS files. INI libraries take the dots and the `#` in these for syntax. */
export function readProfiles(env: NodeJS.ProcessEnv, home: string): Map<string, Profile> {
  const paths = [env.AWS_CONFIG_FILE || '~/.aws/config', env.AWS_SHARED_CREDENTIALS_FILE || '~/.aws/credentials'];
  const profiles = new Map<string, Profile>();
  for (const path of paths) {
    const text = readSettingsText(path.startsWith('~/') ? join(home, path.slice(2)) : path);
    for (const section of text.split(/^[ \t]*(?=\[)/m)) {
      const name = /^\[\s*(?:profile\s+)?"?(.*?)"?\s*\]/.exec(section)?.[1];
      const entries = [...section.matchAll(/^[ \t]*(\w+)[ \t]*=[ \t]*(\S.*?)(?:[ \t]+[#;].*)?[ \t]*$/gm)];
      const values = Object.fromEntries(entries.map(([, key = '', value = '']) => [key.toLowerCase(), value]));
      if (name) profiles.set(name, { ...profiles.get(name), ...values });
    }
  }
  return profiles;
}

export const profileText = (name: string, profile: Profile): string =>
  [
    name === 'default' ? '[default]' : `[profile ${name}]`,
    ...Object.entries(profile).map((entry) => entry.join(' = ')),
    '',
  ].join('\n');

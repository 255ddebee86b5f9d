import { orUndefined } from '../../../errors/or-undefined.ts';

const CREDENTIAL_NAME =
  /token|passw|passphrase|secret|credential|_auth(?!or)|auth_?ident|authorization|username|header|(api|access|private|signing)[-_]?key|client[-_]?(cert|key)|(^|[._:-])(key|keyfile|certfile|otp|pass|pwd?|pat|auth|user|login)"?$/i;
const SECRET_NAME = /(token|passw(or)?d|pass|passphrase|secret|_auth|authident|key|pat|pwd)"?$/i;
const PROXY_NAME = /(?<!^GO|^GONO)proxy[-_]?(hosts?|port|user|password|url)?"?$|(^|\.)(proxies|proxy_servers)\./i;

// Each captures a credential, and is replaced by nothing. `git@` before an SSH host is no secret.
const EMBEDDED = [
  // A password with a `/` that was not escaped. A port or a variable before the `/` makes it a path.
  /(?<=[a-z]:\/\/)(?!git@)([^\s/:"',|[]*:(?!\d+\/|[$-])[^\s/@"',|]*\/[^\s@"',|]*)@/gi,
  /(?<=https?:\/\/)([^\s/"']+)@/gi,
  /(?<=[a-z]:\/\/)([^\s/:"']*:[^\s/"']+)@/gi,
  /(?<=:\/\/\S*)[?&][\w-]*(?:token|key|secret|passw\w*|sig\w*|auth)=([^\s&"',]+)/gi,
  /(?<=jdbc:\S*);(?:password|pwd)=([^\s;"']+)/gi,
  // In a path: as conda, packagecloud and MyGet mark one, or a long run of digits and both cases, as Cloudsmith's is.
  /(?<=:\/\/[^\s/]+)\/(?:t|priv)\/([\w-]{8,})/g,
  /(?<=:\/\/\S+)\/auth\/([\da-f-]{32,})/g,
  /(?<=:\/\/\S+)\/((?=[a-zA-Z]*\d)(?=[a-z\d]*[A-Z])(?=[A-Z\d]*[a-z])[a-zA-Z\d]{16,})(?=\/)/g,
  // Options for Java, Node and the like.
  /(?<!\S)-[\w.-]*(?:token|passw|secret|api[-_.]?key)[\w.-]*=(\S+)/gi,
];

// `-Dname=value`, `--name=value` or `--name value`.
const OPTION = /(?<!\S)(?:(?:-D|--?)([\w.-]+)=|--([\w.-]+)[ \t]+(?!-))("[^"]*"|'[^']*'|\S+)/g;

function isCredentialOption(joined: string | undefined, apart: string | undefined, value: string): boolean {
  // A switch has no value, so the word after it is something else.
  if (apart) return isCredentialName(apart) && !/^(no|use|with|skip)-|^user$|header|(?<!-)auth$/.test(apart);
  // `--max-http-header-size` is no header.
  const name = value.includes(':') ? (joined ?? '') : (joined ?? '').replace(/header/gi, '');
  return isCredentialName(name) && !/^(true|false|on|off|[01])$/i.test(value);
}

const withoutCredentialOptions = (text: string): string =>
  text.replace(OPTION, (option, joined, apart, value) => (isCredentialOption(joined, apart, value) ? '' : option));

const secretsInOptions = (text: string): string[] =>
  [...text.matchAll(OPTION)].flatMap(([, joined, apart, value = '']) =>
    isCredentialOption(joined, apart, value) && !/user(name)?$/i.test(joined ?? apart ?? '')
      ? value.replace(/^(["'])(.*)\1$/, '$2')
      : [],
  );

export const isCredentialName = (name: string): boolean => CREDENTIAL_NAME.test(name);

/** A credential that is more than a user's name or a way to log in. */
export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);

/** The sandbox has its own way out, and the user's proxy cannot be reached from it. */
export const isProxyName = (name: string): boolean => PROXY_NAME.test(name);

export const withoutProxies = (value: string): string => value.replace(/(?<!\S)-D\w+\.?(nonP|p|P)roxy\w*=\S*/g, '');

/** The same addresses and options, with no password or token in them. */
export const withoutCredentials = (value: string): string =>
  EMBEDDED.reduce((rest, pattern) => rest.replace(pattern, ''), withoutCredentialOptions(value));

/** The forms in which a setting's credentials could turn up in a file. */
export function secretsIn(name: string, value: string, isSecret = isSecretName(name)): string[] {
  const embedded = EMBEDDED.flatMap((pattern) =>
    [...`${name} ${value}`.matchAll(pattern)].map(([, part = '']) => part),
  );
  const whole = isSecret ? [value.replace(/^(["'])(.*)\1$/, '$2').replace(/^(Bearer|Basic) /, '')] : [];
  // A short word before the `@` of an address is a user's name, which packages may well contain.
  const isUser = (part: string): boolean => /^[^:]{1,15}$/.test(part) && value.includes(`//${part}@`);
  return [...embedded.filter((part) => !isUser(part)), ...secretsInOptions(value), ...whole]
    .flatMap((secret) => [secret, orUndefined(() => decodeURIComponent(secret)) ?? secret])
    .flatMap((secret) =>
      secret.includes(':') ? [secret, secret.slice(secret.indexOf(':') + 1), base64(secret)] : secret,
    )
    .filter(isDistinctive);
}

const base64 = (text: string): string => Buffer.from(text).toString('base64');

/** A password such as `password` is in many an innocent file. */
const isDistinctive = (secret: string): boolean =>
  !/\$\{|\n|^[~/]/.test(secret) && secret.length >= (/^[a-z_-]*$/i.test(secret) && !/[A-Z]{2}/.test(secret) ? 14 : 8);

/** The variables in `${NAME}`, `${NAME:-else}` and Maven's `${env.NAME}`. */
export const variablesIn = (text: string): string[] =>
  [...text.matchAll(/\$\{(?:env\.)?([A-Za-z_]\w*)(?:[?:-][^}]*)?\}/g)].map(([, name = '']) => name);

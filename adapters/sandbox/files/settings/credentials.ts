import { orUndefined } from '../../../errors/or-undefined.ts';

const CREDENTIAL_NAME =
  /token|passw|passphrase|secret|credential|_auth(?!or)|auth_?ident|authorization|username|header|(api|access|private|signing)[-_]?key|client[-_]?(cert|key)|(^|[._:-])(key|keyfile|certfile|otp|pass|pwd?|pat|auth|user|login)"?$/i;
const SECRET_NAME = /(token|passw(or)?d|pass|passphrase|secret|_auth|authident|key|pat|pwd)"?$/i;
export const SAYS_NOTHING = /^(true|false|yes|no|on|off|none|null|pass(word)?|token|secret)$/;
const PROXY_NAME = /(?<!^GO|^GONO)proxy[-_]?(hosts?|port|user|password|url)?"?$|(^|\.)(proxies|proxy_servers)\./i;

// Each captures a credential, and is replaced by nothing. `git@` before an SSH host is no secret.
const EMBEDDED = [
  // A password with anything unescaped in it ends at the last `@` before a host's full name.
  /(?<=[a-z]:\/\/)(?!git@)([^\s/:"',|[]*:(?![$-])(?:(?!:\/\/)[^\s"'])*)(?<!\/)@(?=([\w-]+\.)+[a-z]{2,}(?![\w.-])|(\d+\.){3}\d|localhost\b)/gi,
  // Before a short name, a `/` is in the password unless it follows a host's port or a variable.
  /(?<=[a-z]:\/\/)(?!git@|(?:localhost|[\w-]+\.[\w.-]+):\d+\/|[\w-]+:\d+(?:\/[^\s@]*)?\/@)([^\s/:"',|[]*:(?![$-])[^\s/"']*\/(?:(?!:\/\/)[^\s"'@])*)@/gi,
  /(?<=https?:\/\/)([^\s/"']+)@/gi,
  /(?<=[a-z]:\/\/)([^\s/:"']*:[^\s/"']+)@/gi,
  /(?<=:\/\/\S*)[?&][\w-]*(?:token|key|secret|passw\w*|sig\w*|auth)=([^\s&"',]+)/gi,
  /(?<=jdbc:\S*);(?:password|pwd)=([^\s;"']+)/gi,
  // In a path, as conda and packagecloud mark one.
  /(?<=:\/\/[^\s/]+)\/(?:t|priv)\/([\w-]{8,})/g,
  // Options for Java, Node and the like.
  /(?<!\S)-[\w.-]*(?:token|passw|secret|api[-_.]?key)[\w.-]*=(\S+)/gi,
];

const ADDRESS = /\bhttps?:\/\/[^\s/"',|]+(\/[^\s"',|?#]*)/gi;

/** Whether a word is one that nobody would choose: long, or in short runs of capitals, small letters and digits. */
export function looksRandom(word: string): boolean {
  const pieces = word.match(/[a-z\d]+/gi) ?? [];
  const runs = word.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  const isCamelCase = /^([A-Z][a-z]+)+\d*$/.test(word);
  const isChoppy = runs.length - pieces.length >= 4 && pieces.join('').length / runs.length < 3.5;
  const isLong = pieces.some((piece) => /^(?=.*\d).{16,}|[a-z]{24}|[A-Z]{20}/.test(piece));
  return word.length >= 10 && !isCamelCase && (isChoppy || isLong);
}

const isPathToken = (part: string): boolean => !part.includes('$') && looksRandom(part);

const tokensInPaths = (text: string): string[] =>
  [...text.matchAll(ADDRESS)].flatMap(([, path = '']) => path.split('/').filter(isPathToken));

const withoutPathTokens = (text: string): string =>
  text.replace(ADDRESS, (address, path: string) => {
    const kept = path.split('/').filter((part) => !isPathToken(part));
    return address.slice(0, -path.length) + kept.join('/');
  });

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
  withoutPathTokens(EMBEDDED.reduce((rest, pattern) => rest.replace(pattern, ''), withoutCredentialOptions(value)));

/** The credentials in a setting, as they are written there and as a tool would decode them. */
export function secretsIn(name: string, value: string, isSecret = isSecretName(name)): string[] {
  const embedded: string[] = [];
  const rest = EMBEDDED.reduce((text, pattern) => {
    embedded.push(...[...text.matchAll(pattern)].map(([, part = '']) => part));
    return text.replace(pattern, '');
  }, `${name} ${value}`);
  const whole = isSecret ? [value.replace(/^(["'])(.*)\1$/, '$2').replace(/^(Bearer|Basic) /, '')] : [];
  // A short word before the `@` of an address is a user's name, which packages may well contain.
  const isUser = (part: string): boolean => /^[^:]{1,15}$/.test(part) && value.includes(`//${part}@`);
  return [...embedded.filter((part) => !isUser(part)), ...tokensInPaths(rest), ...secretsInOptions(value), ...whole]
    .flatMap((secret) => [secret, orUndefined(() => decodeURIComponent(secret)) ?? secret, ...fromBase64(secret)])
    .flatMap((secret) => (secret.includes(':') ? [secret, secret.slice(secret.indexOf(':') + 1)] : secret))
    .filter((secret) => secret.length > 2 && !/\$\{|\n|^[~/]/.test(secret) && !SAYS_NOTHING.test(secret));
}

/** The text that a word encodes, if it does. */
export function fromBase64(word: string): string[] {
  const bytes = Buffer.from(word, 'base64');
  const text = bytes.toString('latin1');
  return bytes.toString('base64') === word && /^[ -~]+$/.test(text) ? [text] : [];
}

/** The variables in `${NAME}`, `${NAME:-else}` and Maven's `${env.NAME}`. */
export const variablesIn = (text: string): string[] =>
  [...text.matchAll(/\$\{(?:env\.)?([A-Za-z_]\w*)(?:[?:-][^}]*)?\}/g)].map(([, name = '']) => name);

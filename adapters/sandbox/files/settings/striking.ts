import { fromBase64 } from './credentials.ts';

const BEFORE_BASE64 = ['Basic', '_auth', '_password'];
const IN_BASE64 = new RegExp(`(?<=(?:${BEFORE_BASE64.join('|')})[ \\t"':=]{1,6})[A-Za-z\\d+/]{4,}={0,2}`, 'g');
const GIVES_A_PASSWORD = /(?:token|passw(?:or)?d|pass|secret|_auth)["']?[ \t]{0,3}[:=> ][ \t]{0,3}["']?/.source;
// Node cannot make a string of twice this.
const LARGEST_TEXT_BYTES = 2 ** 28;

/** How much of a file can be told to be a short password, which may also be an innocent word. */
export type FileKind = 'log' | 'output' | 'package';

/** Overwrites credentials with `x`. All text is in Latin-1, one character for each byte. */
export interface Striker {
  /** A file that has none of these needs no look. */
  clues: string[];
  strike(bytes: Buffer, kind: FileKind): void;
}

export function createStriker(secrets: string[]): Striker {
  const anywhere = [...new Set(secrets.filter(isDistinctive).flatMap(formsOf))].sort((a, b) => b.length - a.length);
  const short = secrets.filter((secret) => !isDistinctive(secret));
  const word = `(?:${short.map((secret) => secret.replace(/\W/g, '\\$&')).join('|')})`;
  const places = {
    log: new RegExp(`(?<![A-Za-z\\d])${word}(?![A-Za-z\\d])`, 'g'),
    output: new RegExp(`(?<=${GIVES_A_PASSWORD})${word}(?![\\w.(])|(?<=:)${word}(?=@)|^${word}(?=\\s*$)`, 'gi'),
  };
  const isEncoded = ([found]: RegExpMatchArray): boolean =>
    fromBase64(found).some((text) => secrets.some((secret) => text === secret || text.endsWith(`:${secret}`)));

  function strike(bytes: Buffer, kind: FileKind): void {
    if (kind !== 'package' && bytes.length < LARGEST_TEXT_BYTES) {
      const text = bytes.toString('latin1');
      const plain = short.length > 0 ? text.matchAll(places[kind]) : [];
      for (const { 0: found, index } of [...plain, ...[...text.matchAll(IN_BASE64)].filter(isEncoded)])
        bytes.fill('x', index, index + found.length);
    }
    for (const form of anywhere)
      for (let at = bytes.indexOf(form, 0, 'latin1'); at >= 0; at = bytes.indexOf(form, at + 1, 'latin1'))
        bytes.fill('x', at, at + form.length);
  }

  return { clues: short.length > 0 ? [...anywhere, ...short, ...BEFORE_BASE64] : anywhere, strike };
}

const isDistinctive = (secret: string): boolean =>
  secret.length >= (/^[a-z_-]*$/i.test(secret) && !/[A-Z]{2}/.test(secret) ? 14 : 8);

/** In base64 a secret reads in three ways, by the length of what comes before it. Its neighbours blur the two ends. */
function formsOf(secret: string): string[] {
  const encoded = [0, 1, 2].flatMap((before) =>
    (['base64', 'base64url'] as const).map((encoding) =>
      Buffer.from(' '.repeat(before) + secret, 'latin1')
        .toString(encoding)
        .slice(Math.ceil((before * 4) / 3), Math.floor(((before + secret.length) * 4) / 3)),
    ),
  );
  return [secret, encodeURIComponent(Buffer.from(secret, 'latin1').toString()), ...encoded];
}

import { closeSync, openSync, readSync } from 'node:fs';
import { orUndefined } from '../../../errors/or-undefined.ts';

/** Codex is sent here for a refresh. It is no address, so Codex reports it, and tries again with the file as it then is. */
export const NO_TOKEN_SERVER = 'campaign:the-login-is-refreshed-outside-the-sandbox';

// Inside a JSON string, such as a tool's output, these quotes would be escaped.
const REFUSAL = new RegExp(
  `"(?:api_)?error_status":401|"type":"error","message":"[^"]*(?:status 401|${NO_TOKEN_SERVER})`,
);
const OVERLAP_BYTES = 1024;

/** Returns a function that tells whether the job's output has reported a refused login since it was last asked. */
export function listenForRefusals(outputPath: string): () => boolean {
  const buffer = Buffer.allocUnsafe(65_536);
  let position = 0;
  let rest = '';
  return () => {
    const descriptor = orUndefined(() => openSync(outputPath, 'r'));
    if (descriptor === undefined) return false;
    let wasRefused = false;
    const read = (): number => readSync(descriptor, buffer, { position });
    for (let length = read(); length > 0; length = read()) {
      position += length;
      const text = rest + buffer.toString('latin1', 0, length);
      wasRefused ||= REFUSAL.test(text);
      rest = text.slice(text.lastIndexOf('\n') + 1).slice(-OVERLAP_BYTES);
    }
    closeSync(descriptor);
    return wasRefused;
  };
}

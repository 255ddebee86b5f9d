import type { Socket } from 'node:dgram';
import { decode, encode, RECURSION_AVAILABLE } from 'dns-packet';
import { canonicalHost } from '../../../machines/commander/destinations.ts';
import { orUndefined } from '../../errors/or-undefined.ts';

const NO_SUCH_NAME = 3;

/** Answers a job's look-ups by itself, so that no name that a job makes up leaves the machine. */
export function serveNames(socket: Socket, addressOf: (host: string) => string | undefined): void {
  socket.on('error', () => {});
  socket.on('message', (message, { port, address }) => {
    const reply = orUndefined(() => replyTo(message, addressOf));
    if (reply && port > 0) socket.send(reply, port, address);
  });
}

function replyTo(message: Buffer, addressOf: (host: string) => string | undefined): Buffer | undefined {
  const { id, questions = [] } = decode(message);
  const [question] = questions;
  if (!question) return undefined;
  const { name, type } = question;
  const data = type === 'PTR' ? undefined : addressOf(canonicalHost(name));
  return encode({
    id,
    type: 'response',
    flags: RECURSION_AVAILABLE | (data ? 0 : NO_SUCH_NAME),
    questions: [question],
    answers: data && type === 'A' ? [{ name, type, data }] : [],
  });
}

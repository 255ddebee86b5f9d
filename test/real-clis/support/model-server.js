import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { chatApi } from './chat-api.js';
import { geminiApi } from './gemini-api.js';
import { messagesApi } from './messages-api.js';
import { schemaIn } from './replies.js';
import { responsesApi } from './responses-api.js';

const APIS = [messagesApi, responsesApi, chatApi, geminiApi];

/**
 * A scripted model on loopback, for all the installed programs. It stops when the test ends.
 *
 * `script(request)` is called for each turn of each conversation, and may be async. The request has:
 *   program   'claude', 'codex', 'pi' or 'gemini'
 *   model, effort
 *   prompt    the user's first message, without what the program added to it
 *   schema    the JSON Schema of the answer, if one was asked for
 *   tools     the names of the tools on offer
 *   turn      how many replies this conversation has had
 *   results   the text of each tool result so far
 *   key       the token or key that it came with
 *   text      the whole request as JSON, to search in
 *
 * It returns one of:
 *   { say: text }                  ends the conversation
 *   { answer: value }              ends it with a structured answer
 *   { run: command }               calls the shell tool, where `$CAMPAIGN_UNIT` and the like are set
 *   { tool: name, input }          calls any tool, offered or not
 *   { status, error, headers }     fails the request
 */
export async function startModelServer(script, finished = onTestFinished) {
  const requests = [];
  const failures = [];

  async function serve(incoming, response) {
    const api = APIS.find(({ path }) => incoming.url.split('?')[0].endsWith(path));
    if (!api || incoming.method !== 'POST') return response.writeHead(404).end();
    const body = await json(incoming);
    const key =
      incoming.headers.authorization?.replace('Bearer ', '') ??
      incoming.headers['x-api-key'] ??
      incoming.headers['x-goog-api-key'];
    const request = { model: body.model, ...api.read(body, incoming.url), key, text: JSON.stringify(body) };
    request.schema ??= schemaIn(request.prompt ?? '');
    const id = requests.push(request);
    const reply = api.refuse?.(body) ?? (await script(request));
    if (reply.status) {
      response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
      return response.end(JSON.stringify({ type: 'error', error: reply.error ?? { message: 'Scripted failure.' } }));
    }
    const events = api.write(reply, request, id);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(
      events.map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`).join(''),
    );
  }

  const server = createServer((incoming, response) =>
    serve(incoming, response).catch((error) => {
      if (incoming.complete) failures.push(error);
      response.writeHead(400).end();
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => new Promise((closed) => server.close(closed).closeAllConnections());
  finished(async () => {
    await close();
    if (failures.length > 0) throw failures[0];
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

/** A script that gives these replies in order, in every conversation. A function gets the request. */
export const inTurns =
  (...replies) =>
  (request) => {
    const reply = replies[Math.min(request.turn, replies.length - 1)];
    return typeof reply === 'function' ? reply(request) : reply;
  };

// Refreshes as the real programs do, once its backend has refused it. It notes each refresh, and may be told to wait.
import { appendFileSync, existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';

const [path, ...args] = process.argv.slice(2);
const { HOME } = process.env;
const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(args.join());
const [token] = /SECRET-access-\d+/.exec(readFileSync(path, 'utf8'));
const { status } = await fetch(url, { headers: { authorization: `Bearer ${token}` } });
if (status === 401) {
  appendFileSync(`${HOME}/refreshes`, 'refresh\n');
  while (existsSync(`${HOME}/wait`)) await setTimeout(10);
  writeFileSync(`${path}.draft`, readFileSync(`${HOME}/next`));
  renameSync(`${path}.draft`, path);
}

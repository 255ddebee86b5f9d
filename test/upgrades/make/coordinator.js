// A campaign in a process of its own, so that it can be killed.
import { join } from 'node:path';
import { startFirstRun } from './campaign-maker.js';
import { campaigns } from './campaigns.js';
import { interrupt } from './interrupt.js';

const [release, root, name] = process.argv.slice(2);
const api = await import(join(release, 'dist/index.js'));
await interrupt(api, root, campaigns[name], (jobs) => startFirstRun(api, root, campaigns[name], jobs));

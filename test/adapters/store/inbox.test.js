import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { inboxPath, postCommand, watchInbox } from '../../../adapters/store/inbox.ts';
import { until } from '../../support/campaigns.js';
import { scratchFolder, writeFiles } from '../../support/scratch.js';

test('a file that is no command is dropped, and later commands still arrive', async () => {
  const state = scratchFolder();
  const strays = ['{"type":', '', 'null', '[]', '{"type":"stop"}', '{"type":"cull"}'];
  writeFiles(inboxPath(state), Object.fromEntries(strays.map((text, index) => [`${index}.json`, text])));
  const heard = [];
  onTestFinished(watchInbox(state, (command) => heard.push(command)));

  postCommand(state, { type: 'cull', lineage: 'direct' });
  await until(() => heard.length > 0);

  expect(heard).toEqual([{ type: 'cull', lineage: 'direct' }]);
  expect(readdirSync(inboxPath(state))).toEqual([]);
});

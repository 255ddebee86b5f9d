import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join, relative } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { diskStore } from '../../../adapters/store/disk-store.ts';
import { scratchFolder } from '../../support/scratch.js';

const STATE = { snapshot: {}, extras: {} };

/** Collects what is flushed, as paths in the folder. */
function watchFlushes(folder) {
  const flushed = [];
  const { fsyncSync } = fs;
  const spy = vi.spyOn(fs, 'fsyncSync').mockImplementation((descriptor) => {
    flushed.push(relative(folder, fs.readlinkSync(`/proc/self/fd/${descriptor}`)) || '.');
    fsyncSync(descriptor);
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return flushed;
}

function saveOnce(folder, events) {
  const owned = diskStore.open(folder);
  owned.save(STATE, events);
  const stored = owned.events();
  owned.close();
  return stored;
}

test('events are flushed before the snapshot that counts them, and so is the name of a new journal', () => {
  const folder = scratchFolder();
  const flushed = watchFlushes(folder);
  saveOnce(folder, [{ type: 'first' }]);
  expect(flushed.splice(0)).toEqual(['events.jsonl', '.', 'snapshot.json.draft', '.']);
  saveOnce(folder, [{ type: 'second' }]);
  expect(flushed.splice(0)).toEqual(['events.jsonl', 'snapshot.json.draft', '.']);
  saveOnce(folder, []);
  expect(flushed).toEqual(['snapshot.json.draft', '.']);
});

test('what a crash left beyond the snapshot is dropped', () => {
  const folder = scratchFolder();
  saveOnce(folder, [{ type: 'kept' }]);
  fs.appendFileSync(join(folder, 'events.jsonl'), '{"type":"uncounted"}\n{"ty');
  expect(saveOnce(folder, [{ type: 'next' }])).toEqual([{ type: 'kept' }, { type: 'next' }]);
});

test('a journal that was cut short in a line loses that line, and no later one', () => {
  const folder = scratchFolder();
  saveOnce(folder, [{ type: 'kept' }, { type: 'torn' }]);
  fs.truncateSync(join(folder, 'events.jsonl'), 20);
  expect(saveOnce(folder, [{ type: 'next' }])).toEqual([{ type: 'kept' }, { type: 'next' }]);
});

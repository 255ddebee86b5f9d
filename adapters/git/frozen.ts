import { diskFiles } from '../disk/disk-files.ts';

/** What `read` gave the first time, kept at `path` across restarts. */
export async function frozen<Value>(path: string, read: () => Promise<Value>): Promise<Value> {
  const stored = diskFiles.read(path);
  if (stored) return JSON.parse(stored);
  const value = await read();
  diskFiles.writeDurably(path, JSON.stringify(value));
  return value;
}

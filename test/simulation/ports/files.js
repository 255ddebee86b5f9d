import { isWithin } from '../../../machines/paths.ts';

export function createMemoryFiles() {
  const contents = new Map();
  const under = (folder) => [...contents.keys()].filter((path) => isWithin(path, folder));
  const read = (path) => contents.get(path)?.toString();
  const readBytes = (path) => (contents.has(path) ? Buffer.from(contents.get(path)) : undefined);
  function write(path, content) {
    contents.set(path, typeof content === 'string' ? content : Buffer.from(content));
  }
  return {
    read,
    readBytes,
    write,
    writeDurably: write,
    writeDurablyAside: async (path, content) => write(path, content),
    createDurably(path, content) {
      if (contents.has(path)) return false;
      write(path, content);
      return true;
    },
    tail: (path, bytes) => readBytes(path)?.subarray(-bytes).toString() ?? '',
    size: (path) => readBytes(path)?.length,
    makeFolder() {},
    list: (folder) => [...new Set(under(folder).map((path) => path.slice(folder.length + 1).split('/')[0]))].sort(),
    move(from, to) {
      for (const path of under(from)) {
        contents.set(to + path.slice(from.length), contents.get(path));
        contents.delete(path);
      }
    },
    remove(folder) {
      for (const path of under(folder)) contents.delete(path);
    },
  };
}

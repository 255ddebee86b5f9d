// Preloaded with --import: the process kills itself just before its Nth change to a file under a folder.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { KILL_UNDER, KILL_AT_WRITE } = process.env;
let writes = 0;
let depth = 0;

for (const name of ['writeFileSync', 'appendFileSync', 'renameSync', 'linkSync', 'rmSync', 'rmdirSync', 'chmodSync']) {
  const original = fs[name];
  fs[name] = (path, ...rest) => {
    const changesNothing = name === 'rmSync' && !fs.existsSync(path);
    // A patch is made from scratch copies, and it is enough to be killed once they are all there.
    const isScratch = String(path).includes('.sides/');
    const counts = depth === 0 && String(path).startsWith(KILL_UNDER) && !changesNothing && !isScratch;
    if (counts && ++writes === Number(KILL_AT_WRITE)) process.kill(process.pid, 'SIGKILL');
    depth++;
    try {
      return original(path, ...rest);
    } finally {
      depth--;
    }
  };
}
syncBuiltinESMExports();

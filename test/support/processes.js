import { readdirSync, readFileSync } from 'node:fs';

export const isAlive = (pid) => /\) [^ZX] /.test(readProc(pid, 'stat'));

/** Live processes whose environment shows that they came from a job under this folder. */
export const processesUnder = (root) =>
  readdirSync('/proc').filter((pid) => Number(pid) && readProc(pid, 'environ').includes(encodeURIComponent(root)));

function readProc(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

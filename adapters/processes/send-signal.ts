import { orUndefined } from '../errors/or-undefined.ts';

/** False when the process has gone, or is not ours to end. A negative pid names a group. */
export const sendSignal = (pid: number, name: NodeJS.Signals): boolean =>
  orUndefined(() => process.kill(pid, name)) ?? false;

import { availableParallelism, loadavg } from 'node:os';
import type { Processor } from '../../actors/ports/processor.ts';

export const systemProcessor = (): Processor => ({
  cores: availableParallelism(),
  isSwamped: () => (loadavg()[0] ?? 0) > 2 * availableParallelism(),
});

// One start of a campaign. With `diesAfterSave`, it kills itself as soon as it has stored any progress.
import { diskStore, startCampaign } from '../../dist/index.js';

const { diesAfterSave, ...options } = JSON.parse(process.argv[2]);

const fatalStore = {
  open(folder) {
    const owned = diskStore.open(folder);
    const loaded = JSON.stringify(owned.load()?.snapshot);
    return {
      ...owned,
      save(state, events) {
        owned.save(state, events);
        // A resume first stores the tree as it found it. Dying there would never get any further.
        if (JSON.stringify(state.snapshot) !== loaded) process.kill(process.pid, 'SIGKILL');
      },
    };
  },
};

process.stdout.write('started\n');
const { status, message } = await startCampaign({ ...options, ports: diesAfterSave ? { store: fatalStore } : {} })
  .result;
if (status !== 'complete') throw new Error(`The campaign ended as ${status}: ${message}`);

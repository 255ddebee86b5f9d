const ID = /^[\w-]{10}$/;

/** A part of the state folder, with the names at each level below it. All that is under the last level is the campaign's. */
const area = (name: string, ...levels: RegExp[]) => ({
  name,
  levels,
  key: (...parts: string[]): string => [name, ...parts].join('/'),
});

/**
 * All that a campaign makes in its state folder. A key is a path relative to that folder. The folder may have the user's
 * own files too, even a `patches` or a `git`, which is why each level is spelled out.
 */
export const STATE_FOLDER = {
  snapshot: area('snapshot.json'),
  lock: area('owner.lock'),
  events: area('events.jsonl'),
  offer: area('offer.json'),
  seatedModels: area('seated-models.yaml'),
  markdownReport: area('report.md'),
  htmlReport: area('report.html'),
  arms: area('arms', /(\.frontier|^queue)\.json(\.draft)?$/),
  baseline: area('baseline', ID),
  outcomes: area('outcomes', ID),
  dropped: area('dropped', /^[\da-f]{12}\.json/),
  doubts: area('doubts', /^[\da-f]{12}\.txt/),
  planning: area('planning', ID),
  phases: area('phases', /./, /^(squads|commander)$/),
  final: area('final', /^\d{2,}-[a-z-]+$/),
  git: area('git', /^(vault|inputs|origins|lfs|changes|checkout\.json)\b/),
  inbox: area('inbox', /^[\w-]{21}\.json(\.draft)?$/),
  patches: area('patches', /^[\da-f]{12}-[\da-f]{12}\.patch/),
  probes: area('probes', /^(gpt-.*|opus|fable|(unit|judge)(-[\da-f]{12}|(-[\da-f]{12})?-routes\.json(\.draft)?))$/),
  records: area('records', /^[\da-f]{64}\.json(\.draft)?$/),
  replaced: area('replaced', ID, /^(phases|final|arms|steering)$/),
  tags: area('tags', /^[\w-]{10}\.json(\.draft)?$/),
  steering: area('steering', /^\d+\.json(\.[\w-]{21})?$/),
  workspaces: area('workspaces', /^(slots|outputs|layers|caches|jobs|copies-only|trial-\w{6})$/),
};

export const squadFolder = (phase = '', lineage = ''): string => STATE_FOLDER.phases.key(phase, 'squads', lineage);

/** With no phase, that of finalization. */
export const commanderFolder = (phase: string | null): string =>
  phase === null ? STATE_FOLDER.final.name : STATE_FOLDER.phases.key(phase, 'commander');

export const numbered = (serial: number, name: string): string => `${String(serial).padStart(2, '0')}-${name}`;

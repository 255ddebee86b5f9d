import { expect, test } from 'vitest';
import { optimizerMachine } from '../../../machines/optimizer/machine.ts';
import { prove } from '../../support/graph.js';

test('on every path, only a kept verdict is applied, each begun attempt is recorded, and none starts past a stop', () => {
  const standings = ({ iteration }) =>
    [false, true].flatMap((hasKept) =>
      [false, true].map((explores) => ({ iteration: iteration + 1, remaining: 2 - iteration, hasKept, explores })),
    );
  prove(optimizerMachine, {
    transitions: new URL('transitions.txt', import.meta.url),
    inputs: [undefined],
    effects: {
      verifyLedger: (_, { context }) => standings(context),
      prepareRound: [{ key: 'round' }],
      beginAttempt: [undefined],
      round: [{ ranking: [] }],
      measureCandidates: ['kept', 'inconclusive'].map((decision) => ({ decision })),
      applyWinner: [undefined],
      recordAttempt: [undefined],
      completeCampaign: [undefined],
    },
    check({ log, states, effects }) {
      expect(states.join(' ')).toMatch(
        /^(verifying preparing beginning proposing measuring deciding (applying )?recording )*verifying(?!.*verifying)/,
      );
      for (const { effect, input } of effects) if (effect === 'applyWinner') expect(input.decision).toBe('kept');
      for (const [index, { event }] of log.entries()) {
        if (event?.actorId !== 'verify') continue;
        const { remaining, hasKept, explores } = event.output;
        const goesOn = remaining > 0 && (explores || !hasKept);
        expect(log.slice(index).find(({ state }) => state).state).toBe(goesOn ? 'preparing' : 'completing');
      }
    },
  });
});

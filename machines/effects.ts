import { type CallbackActorLogic, type EventObject, fromCallback, fromPromise, type PromiseActorLogic } from 'xstate';

/** Declares an effect by its input and output. It stays pending until `provide` gives it a body. */
export const effect = <Input, Output>(): PromiseActorLogic<Output, Input> =>
  fromPromise<Output, Input>(() => new Promise<Output>(() => {}));

/** Declares an effect that reports to its parent in events. */
export const reporter = <Input>(): CallbackActorLogic<EventObject, Input> => fromCallback<EventObject, Input>(() => {});

/** An absolute time in epoch milliseconds. `null` never comes. */
export interface AlarmInput {
  at: number | null;
}

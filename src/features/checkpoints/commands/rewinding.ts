import {Failure} from '../../../base/failure.js';
import {SCOPES} from '../../../protocol/commands/checkpoints.js';
import type {RestoreReport} from '../../../protocol/results/checkpoints.js';
import type {Rewind} from '../../conversations/extension.js';
import type {CheckpointCall} from './call.js';
import {restoreAsRequested} from './restoring.js';
import {chooseScope} from './scopes.js';
import {focusOf, hasConversation, refsOf, timelineAt} from './targets.js';

/** Restores the checkpoint before a turn, in the given or chosen scope. Resolves to undefined for a plain rewind. */
export async function restoreTurn(
  call: CheckpointCall<'rewind'>,
  {pane, turn, arrived}: Rewind,
): Promise<RestoreReport | undefined> {
  const given = SCOPES.find(scope => scope === call.flags.scope);
  if (!given && call.flags.turn !== undefined) return undefined;
  const focus = await focusOf({...call, flags: {target: pane.id}});
  const timeline = await timelineAt(call, focus);
  const ref = refsOf(focus).find(
    ref =>
      ref.checkpoint.when === 'before' &&
      ref.checkpoint.turn?.number === turn.number &&
      hasConversation(call.mux.store, ref, timeline),
  );
  if (!ref && given && given !== 'conversation')
    throw new Failure(
      `turn ${turn.number} has no checkpoint, so its files cannot go back; "reprise checkpoints" lists those there are`,
    );
  if (!ref) return undefined;
  const scope = given ?? (await chooseScope(call, ref, 'conversation'));
  return restoreAsRequested(call, {focus, ref, scope}, arrived);
}

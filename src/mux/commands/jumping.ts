/** Takes a client to a pane of any project, and back. */
import {Failure} from '../../base/failure.js';
import type {Pane} from '../pane/pane.js';
import {standingOf} from '../waiting.js';
import {type Call, type Handlers, viewerOf} from './call.js';
import {paneOf} from './targets.js';

function show(call: Call, pane: Pane): void {
  const workspace = call.mux.workspaceWith(pane);
  workspace.select(pane, call.client);
  viewerOf(call).show(workspace);
}

export function jump(call: Call, pane: Pane): void {
  const {trail, focusedPane} = viewerOf(call);
  trail.jumped(focusedPane.id, pane.id);
  show(call, pane);
}

export const JUMPING: Handlers<'next-waiting' | 'go-to' | 'go-back'> = {
  'next-waiting'(call) {
    const {trail, focusedPane} = viewerOf(call);
    const standings = call.mux.panes.map(pane => ({id: pane.id, ...standingOf(pane)}));
    const pane = call.mux.pane(trail.nextWaiting(standings, focusedPane.id));
    if (!pane) throw new Failure('No pane is waiting for you');
    jump(call, pane);
  },

  'go-to': call => jump(call, paneOf(call)),

  'go-back'(call) {
    const {trail, focusedPane} = viewerOf(call);
    const pane = call.mux.pane(trail.origin);
    if (!pane)
      throw new Failure(
        trail.origin === undefined
          ? 'There is no jump to go back from'
          : 'The pane that you came from has closed',
      );
    trail.wentBack(focusedPane.id);
    show(call, pane);
  },
};

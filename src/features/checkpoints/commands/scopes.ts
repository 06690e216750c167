/** What may go back. Rewind and restore both offer this table, in the order of `SCOPES`. */
import {choose} from '../../../mux/commands/call.js';
import {type Scope, SCOPES} from '../../../protocol/commands/checkpoints.js';
import type {CheckpointCall} from './call.js';
import {type CheckpointRef, labelOf} from './targets.js';

/** `what` is for the middle of a sentence. */
export const SCOPE_WORDS: Record<Scope, {label: string; what: string; preview: string[]}> = {
  files: {
    label: 'Files only',
    what: 'the files',
    preview: [
      'What this conversation changed goes back. You see each file first.',
      '',
      'The conversation stays as it is.',
    ],
  },
  conversation: {
    label: 'Conversation only',
    what: 'the conversation',
    preview: [
      'It continues on a branch from there, with the title and goal that it had.',
      '',
      'The files stay as they are.',
    ],
  },
  both: {
    label: 'Both',
    what: 'the files and the conversation',
    preview: ['The files and the conversation go back together, or neither does.'],
  },
};

/** `usual` starts under the cursor. */
export const chooseScope = (call: CheckpointCall, ref: CheckpointRef, usual: Scope): Promise<Scope> =>
  choose(
    call,
    `What goes back to ${labelOf(ref)}?`,
    SCOPES.map(value => ({...SCOPE_WORDS[value], value})),
    {selected: SCOPES.indexOf(usual)},
  );

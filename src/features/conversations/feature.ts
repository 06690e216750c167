import {type Feature, withGiven} from '../feature.js';
import {BRANCHING} from './commands/branching.js';
import type {ConversationServices} from './commands/call.js';
import {HANDOFF} from './commands/handoff.js';
import {HISTORY} from './commands/history.js';
import {RESUME} from './commands/resume.js';

export const conversationsFeature = (services: ConversationServices): Feature => ({
  commands: withGiven(services, {...HISTORY, ...RESUME, ...BRANCHING, ...HANDOFF}),
  onPane({type, pane}) {
    // A removed worktree leaves no trace, so each is remembered while a pane is still in it.
    if (type === 'launching' || type === 'setup-stored') services.catalog.worktrees.survey([pane.record.cwd]);
  },
});

/** A conversation's changes to files, turn by turn, as its checkpoints recorded them. */
import {printedTime} from '../../protocol/results/overview.js';
import type {ReviewTurn} from '../../protocol/results/review.js';
import {overlap} from '../checkpoints/authorship.js';
import {type Focus, otherFolders, timelineAt} from '../checkpoints/commands/targets.js';
import {conversationStateAt} from '../checkpoints/conversation-state.js';
import {isAmong} from '../checkpoints/numbering.js';
import type {Project} from '../checkpoints/project.js';
import {type Change, entriesOf, groupBy, type Miss, ownersOf} from '../checkpoints/records.js';
import {timeOf} from '../checkpoints/retention.js';
import type {ReviewCall} from './call.js';

export interface OwnChange extends Change {
  project: Project;
  /** It is undefined for a turn that a rewind has left behind, whose files are still there. */
  turn: number | undefined;
}

/** What a turn's checkpoints do not hold, or may not. */
export interface Gap {
  turn: number | undefined;
  time: number;
  /** With none, the agent was not held for the turn's first snapshot. */
  miss?: Miss;
}

export interface Work {
  gaps: Gap[];
  turns: ReviewTurn[];
  /** The oldest comes first. */
  changes: OwnChange[];
}

/** Returns a test for a change that was only seen while this conversation ran a command, and that another is known to have made. */
function claimedByOthers({records}: Project, conversation: string): (change: Change) => boolean {
  const theirs = groupBy(
    records.entries
      .filter(entry => entry.kind === 'turn' && !ownersOf(entry).includes(conversation))
      .flatMap(({changes}) => changes.filter(({by}) => by !== 'unclear')),
    ({path}) => path,
  );
  return change =>
    change.by === 'unclear' && (theirs.get(change.path)?.some(other => overlap(change, other)) ?? false);
}

export async function workOf(call: ReviewCall, focus: Focus): Promise<Work> {
  const {conversation, project: here} = focus;
  if (conversation === undefined) return {turns: [], changes: [], gaps: []};
  const timeline = await timelineAt(call, focus);
  const entries = [here, ...otherFolders(focus, here, conversation)]
    .flatMap(project => {
      const isOthers = claimedByOthers(project, conversation);
      return entriesOf(project, conversation).flatMap(entry =>
        entry.kind === 'turn' ? {project, entry, isOthers} : [],
      );
    })
    .sort((a, b) => timeOf(a.entry) - timeOf(b.entry));
  const prompts = new Map<number, string | null>();
  const [changes, gaps] = [[] as OwnChange[], [] as Gap[]];
  let [turn, isKept] = [undefined as number | undefined, false];
  for (const {project, entry, isOthers} of entries) {
    // An entry with no checkpoint is work that went on after a turn. Before the first that has one, it is a turn that was pruned.
    const [checkpoint] = entry.checkpoints;
    if (checkpoint) {
      const {turn: mark} = checkpoint;
      const isLeftBehind =
        !entry.conversations.includes(conversation) ||
        (timeline && mark?.time && !isAmong(mark, timeline.turns));
      [turn, isKept] = [isLeftBehind ? undefined : mark?.number, true];
      if (turn !== undefined)
        prompts.set(
          turn,
          conversationStateAt(call.mux.store, checkpoint).prompt ?? prompts.get(turn) ?? null,
        );
    }
    if (!isKept) continue;
    if (checkpoint?.when === 'before' && checkpoint.approximate) gaps.push({turn, time: checkpoint.time});
    for (const miss of entry.misses ?? [])
      if (miss.why !== 'git' && miss.by !== 'unclear') gaps.push({turn, time: miss.time, miss});
    for (const change of entry.changes) if (!isOthers(change)) changes.push({...change, project, turn});
  }
  const byTurn = groupBy(changes, change => String(change.turn));
  return {
    gaps,
    changes: changes.sort((a, b) => a.time - b.time),
    turns: [...prompts]
      .sort(([a], [b]) => a - b)
      .map(([number, prompt]) => ({
        number,
        prompt,
        files: new Set(byTurn.get(String(number))?.map(({path}) => path)).size,
        changedAt: printedTime(byTurn.get(String(number))?.at(-1)?.time ?? null),
      })),
  };
}

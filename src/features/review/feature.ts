import {relative} from 'node:path';
import {Failure} from '../../base/failure.js';
import {parseTime} from '../../base/typed-time.js';
import {bytesOf, isWithin} from '../../git/snapshots/names.js';
import {printedTime} from '../../protocol/results/overview.js';
import type {ReviewResult} from '../../protocol/results/review.js';
import type {Focus} from '../checkpoints/commands/targets.js';
import {type Feature, withGiven} from '../feature.js';
import {type AnyReviewCall, paneIn, pathUnder, type ReviewServices, subjectOf} from './call.js';
import {COMMENTING} from './commenting.js';
import {placedComments} from './comments.js';
import {seenAtOf, withComparison} from './comparison.js';
import {filesOf} from './files.js';
import {revert} from './reverting.js';
import {workOf} from './turns.js';

const FIRST_BYTES = 64 * 1024;

function noteSeen(focus: Focus, time: number | undefined): void {
  const {pane, conversation} = focus;
  if (pane && conversation !== undefined && time !== undefined && time > (seenAtOf(focus) ?? 0))
    pane.mux.store.update(pane.record, {reviewed: {conversation, time}});
}

async function review(call: AnyReviewCall, named: readonly string[] = []): Promise<ReviewResult> {
  const {client, flags} = call;
  const focus = await subjectOf(call);
  const reading = workOf(call, focus);
  const comparing = withComparison(call, {focus, work: reading}, async comparison => {
    const {scope, title, turn = null, project, remarks} = comparison;
    const paths = named.map(file => bytesOf(pathUnder(call, project.root, file)));
    const isNamed = (path: string): boolean => paths.some(each => each === '' || isWithin(each, path));
    const files = await filesOf(comparison, {
      wanted: named.length > 0 ? isNamed : undefined,
      context: Number(flags.context ?? 3),
    });
    return {files, remarks, scope, title, turn, folder: project.root};
  });
  const [shown, {turns, changes}, comments] = await Promise.all([
    comparing,
    reading,
    placedComments(call, focus),
  ]);
  const changedAt = changes.at(-1)?.time;
  const result = {
    ...shown,
    comments: comments.map(each => ({...each, path: relative(shown.folder, each.file)})),
    turns,
    pane: focus.pane?.id ?? null,
    agent: focus.pane?.record.agent ?? null,
    changedAt: printedTime(changedAt ?? null),
    seenAt: printedTime(seenAtOf(focus) ?? null),
  };
  // A script has not looked on the user's behalf, and the screen says by itself when they have.
  const isRead = !flags.json && !client.viewer && named.length === 0 && flags.since === undefined;
  if (isRead && (result.scope === 'conversation' || result.scope === 'new')) noteSeen(focus, changedAt);
  return result;
}

/** A long review reaches a screen twice: first with only the diffs that it opens on, which are there in a fraction of the time. */
function startOf(result: ReviewResult): ReviewResult | undefined {
  let bytes = 0;
  const files = result.files.map(file =>
    (bytes += file.diff.length) - file.diff.length < FIRST_BYTES ? file : {...file, diff: ''},
  );
  return bytes > 4 * FIRST_BYTES ? {...result, files} : undefined;
}

export function reviewFeature(services: ReviewServices): Feature {
  return {
    commands: withGiven<
      'review' | 'review show' | 'review revert' | 'review seen' | keyof typeof COMMENTING,
      ReviewServices
    >(services, {
      ...COMMENTING,
      async *review(call) {
        const result = await review(call);
        const start = call.client.viewer && startOf(result);
        if (start) yield start;
        yield result;
      },
      'review show': call => review(call, call.operands),
      'review revert': revert,
      async 'review seen'(call) {
        const focus = await subjectOf(call);
        if (focus.conversation === undefined)
          throw new Failure(`pane ${paneIn(focus).id} has no agent; give one that has with -t`);
        noteSeen(
          focus,
          parseTime(call.operands[0] ?? '', 0) ?? (await workOf(call, focus)).changes.at(-1)?.time,
        );
      },
    }),
  };
}

/** The commands that write, change and send comments, and the one that opens a line in the user's editor. */
import {existsSync} from 'node:fs';
import {join, relative} from 'node:path';
import {counted} from '../../base/amounts.js';
import {Failure} from '../../base/failure.js';
import {shortened} from '../../base/printable.js';
import type {Handlers} from '../../mux/commands/call.js';
import type {Pane} from '../../mux/pane/pane.js';
import {takesPrompt} from '../../mux/prompting.js';
import {usageError} from '../../protocol/parse-command.js';
import {placeOf} from '../../protocol/results/review.js';
import {anchorAt, locate} from '../../protocol/review/anchor.js';
import {newSideOf, parseHunks} from '../../protocol/review/hunks.js';
import {type AnyReviewCall, paneIn, parsePlace, pathUnder, type ReviewServices, subjectOf} from './call.js';
import {
  commentsOf,
  linesOf,
  type PlacedComment,
  placedComments,
  setComments,
  type StoredComment,
} from './comments.js';
import {editCopy} from './editing-copy.js';

type Target = Pick<StoredComment, 'path' | 'quote' | 'anchor' | 'oldLine'>;

/** Comments are saved with every change to a workspace, and go to an agent as one prompt. */
const MOST = {comments: 200, lines: 200, text: 10_000, quoted: 500};

function checkedText(text: string): string {
  if (text.trim() === '') throw usageError('review', 'a comment needs TEXT');
  if (text.length > MOST.text)
    throw new Failure(`a comment holds at most ${counted(MOST.text, 'character')}`);
  return text.trim();
}

/** Finds the lines that `FILE:LINE` names, in the file as it is now or in the hunk that the user was looking at. */
async function targetOf(call: AnyReviewCall, root: string, word: string): Promise<Target> {
  const {hunk, removed} = call.flags;
  const {file, first, last} = parsePlace(word);
  const [path, count] = [pathUnder(call, root, file), last - first + 1];
  if (count > MOST.lines) throw new Failure(`a comment covers at most ${MOST.lines} lines`);
  const now = await linesOf(join(root, path));
  const hunks = parseHunks(hunk ?? '');
  const lines = hunk === undefined ? now : newSideOf(hunks);
  if (!lines) throw new Failure(`${file} is not a text file that can be read`);
  const old = hunks
    .flatMap(each => each.lines)
    .filter(({sign, oldLine}) => sign !== '+' && oldLine >= first && oldLine <= last);
  const texts = removed
    ? old.map(({text}) => text)
    : lines.slice(first - 1, last).flatMap(text => text ?? []);
  if (texts.length < count)
    throw new Failure(
      hunk === undefined ? `${file} has ${counted(lines.length, 'line')}` : `the hunk has no line ${last}`,
    );
  const quote = texts.map(text => shortened(text.replace(/^\ufeff|\r$/g, ''), MOST.quoted));
  if (removed) return {path, quote, oldLine: first, anchor: anchorAt(lines, old[0]?.newLine ?? 1, 0)};
  const anchor = anchorAt(lines, first, count);
  // The whole file gives more neighbours than a hunk does.
  const place = hunk !== undefined && now ? locate(anchor, now) : undefined;
  return {path, quote, anchor: now && place?.isIntact ? anchorAt(now, place.line, count) : anchor};
}

function commentNamed(pane: Pane, word: string): StoredComment {
  const comment = commentsOf(pane).find(({id}) => String(id) === word);
  if (!comment) throw new Failure(`there is no comment ${word}; "reprise review comments" lists them`);
  return comment;
}

/** It starts and ends with words of our own, so that no agent takes a comment for a command or a name to complete. */
function promptOf(comments: readonly PlacedComment[], cwd: string): string {
  const items = comments.map((comment, at) => {
    const {file, line, quote, removed, outdated, text} = comment;
    const state = removed
      ? ' (removed; numbered as before)'
      : outdated
        ? ' (changed since; this is how it was)'
        : '';
    const quoted = quote.map((each, index) => `> ${line + index}: ${each}`);
    return [`${at + 1}. ${placeOf({...comment, path: relative(cwd, file)})}${state}`, ...quoted, text].join(
      '\n',
    );
  });
  const closing = comments.length > 1 ? 'Please address each of them.' : 'Please address it.';
  return [`I reviewed the changes, and have ${counted(comments.length, 'comment')}.`, ...items, closing].join(
    '\n\n',
  );
}

function whenSent(pane: Pane, isHeld: boolean): string {
  if (isHeld) return `, but its queue is held; "queue release -t ${pane.id}" sends them`;
  if (takesPrompt(pane)) return '';
  return pane.input.composer.mayHoldText
    ? '; they wait until its draft is sent or cleared'
    : '; they wait until it is ready';
}

type Routes = `review ${'comment' | 'comments' | 'reword' | 'drop' | 'send' | 'edit'}`;

export const COMMENTING: Handlers<Routes, ReviewServices> = {
  async 'review comment'(call) {
    const text = checkedText(call.operands[1]);
    const focus = await subjectOf(call);
    const target = await targetOf(call, focus.folder.root, call.operands[0]);
    const pane = paneIn(focus);
    const others = commentsOf(pane);
    if (others.length >= MOST.comments)
      throw new Failure(`at most ${MOST.comments} comments can wait; send these first`);
    const path = relative(pane.workspace.record.project, join(focus.folder.root, target.path));
    const comment = {
      ...target,
      path,
      text,
      id: 1 + Math.max(0, ...others.map(({id}) => id)),
      time: Date.now(),
    };
    setComments(pane, [...others, comment]);
    return (await placedComments(call, focus, [comment]))[0] as PlacedComment;
  },

  'review comments': async call => placedComments(call, await subjectOf(call)),

  async 'review reword'(call) {
    const pane = paneIn(await subjectOf(call));
    const [{id}, text] = [commentNamed(pane, call.operands[0]), checkedText(call.operands[1])];
    setComments(
      pane,
      commentsOf(pane).map(comment => (comment.id === id ? {...comment, text} : comment)),
    );
  },

  async 'review drop'(call) {
    const pane = paneIn(await subjectOf(call));
    const {id} = commentNamed(pane, call.operands[0]);
    setComments(
      pane,
      commentsOf(pane).filter(comment => comment.id !== id),
    );
  },

  async 'review send'(call) {
    const focus = await subjectOf(call);
    const placed = await placedComments(call, focus);
    const pane = paneIn(focus);
    // Another command may have sent or changed some while the files were read.
    const stored = commentsOf(pane);
    const comments = placed.filter(({id, text}) => stored.some(each => each.id === id && each.text === text));
    if (comments.length === 0) throw new Failure(`pane ${pane.id} has no comment to send`);
    const text = promptOf(comments, pane.record.cwd);
    // Both changes are to one record and are saved together, so a crash leaves each comment in just one place.
    const isHeld = call.queues.add(pane, {text, at: null});
    setComments(
      pane,
      stored.filter(({id}) => !comments.some(sent => sent.id === id)),
    );
    return {said: `Gave ${counted(comments.length, 'comment')} to pane ${pane.id}${whenSent(pane, isHeld)}`};
  },

  async 'review edit'(call) {
    const {root} = (await subjectOf(call)).folder;
    const {file, first} = parsePlace(call.operands[0]);
    const path = join(root, pathUnder(call, root, file));
    if (!existsSync(path)) throw new Failure(`there is no file ${relative(root, path)} now`);
    const now = (await linesOf(path)) ?? [];
    const shown = newSideOf(parseHunks(call.flags.hunk ?? ''));
    const line = (shown.length > 0 ? locate(anchorAt(shown, first, 1), now)?.line : undefined) ?? first;
    if (!call.client.caller.interactive) throw new Failure('there is no terminal for an editor');
    if (call.client.caller.remote) await editCopy(call.client, {path, line});
    else await call.client.request('edit-file', {path, line});
  },
};

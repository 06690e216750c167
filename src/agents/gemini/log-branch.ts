/**
 * A branch of a log is its rows up to the cut, so that it keeps the compacted turns and whatever is not understood.
 * Gemini goes on changing earlier messages, so the rows are followed by what later became of those that are kept.
 */
import {parseRecord} from '../file-ends.js';
import {copyOf, isCopied, jsonLine, rowsOf, wouldLose} from '../parsing/rows.js';
import {isHeader, type Line, Log} from './log.js';
import type {Entry} from './message-list.js';

/** These fields describe the whole source, so a branch drops them. Gemini writes them anew when they are missing. */
export const WITHOUT_SUMMARY = {summary: undefined, memoryScratchpad: undefined};

const sentIds = (entries: readonly Entry[]): string[] =>
  entries.filter(({isNotice}) => !isNotice).map(({id}) => id);

function* rowsBefore(path: string, end: number, fresh: object): Generator<Buffer | string> {
  for (const row of rowsOf<Line>(path, {end})) {
    if (!isCopied(row)) continue;
    const copy = copyOf(row, new Map());
    if (!row.record.$set && !isHeader(row.record)) yield copy;
    else {
      const record: Line = parseRecord(copy.toString()) ?? {};
      const $set = record.$set && {...record.$set, ...WITHOUT_SUMMARY, sessionId: undefined};
      yield jsonLine($set ? {...record, $set} : {...record, ...fresh});
    }
  }
}

function* laterChanges(whole: Log, cut: Entry): Generator<string> {
  // A turn that has since been compacted is cut from the list as it last stood with that turn on it.
  const log = cut.removedAt === undefined ? whole : new Log(whole.path, cut.removedAt);
  const {listed} = log.list;
  const end = listed.findIndex(({id}) => id === cut.id);
  const kept = listed.slice(0, end).filter(({isNotice}) => !isNotice);
  const earlier = new Log(whole.path, cut.addedAt);
  const changed = kept.filter(entry => log.changedAt(entry) >= cut.addedAt);
  // A message that is written whole would undo what an unknown row had done to it.
  const [unknownChange] = earlier.unknown.filter(
    event => event.kind === 'unknown' && event.type.startsWith('$'),
  );
  if (unknownChange?.kind === 'unknown' && changed.some(({role}) => role !== 'aside'))
    throw wouldLose(`a change of the kind ${unknownChange.type}`);

  for (const entry of changed) yield jsonLine(log.message(entry));
  const orderIds = sentIds(kept);
  const present = new Set([...sentIds(earlier.list.listed), ...sentIds(changed)]);
  if ([...present].join() === orderIds.join()) return;
  for (const id of orderIds) present.delete(id);
  // A Gemini that has not written a patch may be one that cannot read it.
  yield whole.hasPatches
    ? jsonLine({$patch: {removeIds: [...present], orderIds}})
    : jsonLine({$set: {messages: kept.map(entry => log.message(entry))}});
}

/** `before` is an index into the log's history. `fresh` is the branch's own metadata. */
export function* logBranch(log: Log, before: number, fresh: object): Generator<Buffer | string> {
  const cut = log.list.history[before];
  if (cut?.addedAt === 0) yield jsonLine({...log.metadata, ...fresh});
  yield* rowsBefore(log.path, cut?.addedAt ?? Infinity, fresh);
  if (cut) yield* laterChanges(log, cut);
  // Gemini restores the folders that the user added from this record, and takes the file that was last updated.
  const {directories} = log.metadata;
  yield jsonLine({$set: {directories, lastUpdated: new Date().toISOString()}});
}

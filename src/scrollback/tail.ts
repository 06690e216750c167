/** The part of a pane's stored history that is replaced whole: what follows its segments. */
import {RULE, type Styled} from '../base/styled-text.js';
import type {Run} from './batch.js';

export interface Tail {
  first: number;
  lines: Styled[];
  /** The line of the last divider, if nothing has happened in the pane since it was drawn. */
  idleFrom?: number;
  /** Segments that start at or after `first` are being replaced, and count for nothing. */
  supersedes?: true;
}

/** This is more than any screen holds. What lies past it is a flood, which is not worth writing twice. */
const MAX_BRIDGED_BYTES = 1024 * 1024;

/**
 * Once line numbers have gone back, the old tail fits no new segment and the new tail no old one. This one
 * fits whatever a crash leaves between the two, since it holds the unsaved runs as well.
 */
export function bridgingTail(tail: Tail, unsaved: readonly Run[]): Tail {
  let bytes = 0;
  const runs = unsaved.filter(({lines}) => (bytes += lines.length) <= MAX_BRIDGED_BYTES);
  const first = Math.min(unsaved[0]?.first ?? tail.first, tail.idleFrom ?? Infinity);
  const lines = runs
    .flatMap(run => run.lines.toString().split('\n'))
    .concat(runs.length === unsaved.length ? tail.lines : [])
    .slice(0, (tail.idleFrom ?? Infinity) - first);
  // A divider at the end is dropped, since the replay draws its own.
  if (lines.at(-1)?.endsWith(RULE)) lines.pop();
  return {first, lines, supersedes: true};
}

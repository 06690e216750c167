/** How the rows of Claude Code's transcript form a tree. Some name a parent that is not the row they followed. */
import {textOf} from '../transcripts/format.js';
import type {Link, Pointer} from '../transcripts/tree.js';
import {blocksOf, isSummary, OWN_TYPES, type Row, STATE_TYPES} from './rows.js';

/** It is given the rows in the order of their file. */
export class Links {
  /** Each row's number in that order. */
  readonly #numbers = new Map<string | null | undefined, number>();
  #count = 0;
  /** The number of the latest compaction, and those of the first and the last row that it kept as they were. */
  #compaction = {at: -1, first: 0, last: 0};
  /** The first releases write their caveat about commands once, and give it as the parent of every later command. */
  readonly #caveats = new Set<string | null | undefined>();

  constructor(private readonly isSubthread = false) {}

  /** Undefined for a row that neither a reading nor a branch needs. In the first releases a subagent's rows lie among the others. */
  readonly linkOf = (row: Row): Link | Pointer | 'always' | undefined => {
    const {type, uuid, leafUuid} = row;
    if (type === 'last-prompt' && leafUuid !== undefined)
      return {end: leafUuid, isFirm: row.explicit === true};
    if (OWN_TYPES.has(type)) return type.endsWith('-title') ? 'always' : undefined;
    if (row.isSidechain && !this.isSubthread) return undefined;
    if (!uuid || STATE_TYPES.has(type)) return 'always';
    const link = row.subtype === 'compact_boundary' ? this.#ofCompaction(row) : this.#ofMessage(row);
    this.#numbers.set(uuid, this.#count++);
    return {id: uuid, ...link};
  };

  /** The messages that a compaction keeps as they are stay where they were written, before it. */
  #ofCompaction({parentUuid, logicalParentUuid, compactMetadata}: Row): Omit<Link, 'id'> {
    const {preservedSegment: segment, preservedMessages: listed} = compactMetadata ?? {};
    const [first, last] = [
      segment?.headUuid ?? listed?.uuids?.[0],
      segment?.tailUuid ?? listed?.uuids?.at(-1),
    ];
    this.#compaction = {
      at: this.#count,
      first: this.#numbers.get(first) ?? 0,
      last: this.#numbers.get(last) ?? -1,
    };
    return {parent: parentUuid ?? last ?? logicalParentUuid, continues: true, hangs: true};
  }

  #ofMessage(row: Row): Omit<Link, 'id'> {
    const {type, uuid, isMeta, message} = row;
    const text = type === 'user' ? textOf(message?.content) : '';
    if (isMeta && text.startsWith('Caveat: ')) this.#caveats.add(uuid);
    const isOldCaveat =
      this.#caveats.has(row.parentUuid) && this.#numbers.get(row.parentUuid) !== this.#count - 1;
    const isStray =
      this.#isCompactedAway(row.parentUuid) ||
      (isOldCaveat && /^<(command-|bash-input|user-memory)/.test(text));
    const parent = isStray ? undefined : row.parentUuid;
    if (isSummary(row)) return {parent, continues: !parent, hangs: true};
    if (type === 'assistant') return {parent, continues: !parent, message: message?.id};
    if (type !== 'user' || isMeta) return {parent, continues: isStray, isAside: true};
    return blocksOf(row).some(({type}) => type === 'tool_result')
      ? {parent, continues: !parent, hangs: true, isAside: true}
      : {parent, continues: parent === undefined};
  }

  /** A resume loads no such row, and puts what names it after the compaction. */
  #isCompactedAway(id: string | null | undefined): boolean {
    const {at, first, last} = this.#compaction;
    const number = this.#numbers.get(id) ?? Infinity;
    return number < at && (number < first || number > last);
  }
}

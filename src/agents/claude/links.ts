/** How the rows of Claude Code's transcript form a tree. Some name a parent that is not the row they followed. */
import {textOf} from '../parsing/format.js';
import type {Link, Pointer} from '../parsing/tree.js';
import {blocksOf, isSummary, OWN_TYPES, type Row, STATE_TYPES} from './rows.js';
import {readUserText} from './user-role.js';

const hasResults = (row: Row): boolean => blocksOf(row).some(({type}) => type === 'tool_result');

const isTyped = (row: Row): boolean =>
  row.type === 'user' &&
  !row.isMeta &&
  !hasResults(row) &&
  ['prompt', 'command'].includes(readUserText(row.message?.content, row).kind);

/** `linkOf` must be given the rows in the order of their file. */
export class Links {
  /** Each row's id maps to its number in the file's order. */
  readonly #numbers = new Map<string | null | undefined, number>();
  #count = 0;
  /** A repeated row is recognised by having the same parent and time as before. */
  readonly #fingerprints = new Map<string, string>();
  /** The numbers of the latest prompt and of the model's latest row. */
  readonly #latest = {prompt: 0, reply: -1};
  /** Maps each system or progress row that skips a reply to the row at which the conversation then stood. */
  readonly #standIns = new Map<string | null | undefined, string | undefined>();
  /** The latest message, or the last of the notes that follow it in a line. */
  #tip: string | undefined;
  /** The number of the latest compaction, and those of the first and the last row that it kept as they were. */
  #compaction = {at: -1, first: 0, last: 0};
  /** The first releases write their caveat about commands once, and give it as the parent of every later command. */
  readonly #caveats = new Set<string | null | undefined>();

  constructor(private readonly isSubthread = false) {}

  /** Returns undefined for a row that no reading or branch needs, such as the subagents' rows that early releases mix in. */
  readonly linkOf = (row: Row): Link | Pointer | 'always' | undefined => {
    const {type, uuid, leafUuid} = row;
    if (type === 'last-prompt' && leafUuid !== undefined)
      return {end: this.#standIns.get(leafUuid) ?? leafUuid, isFirm: row.explicit === true};
    if (OWN_TYPES.has(type)) return type.endsWith('-title') ? 'always' : undefined;
    if (row.isSidechain && !this.isSubthread) return undefined;
    if (!uuid || STATE_TYPES.has(type)) return 'always';
    if (this.#isCopy(uuid, row)) return undefined;
    const link = row.subtype === 'compact_boundary' ? this.#ofCompaction(row) : this.#ofMessage(row);
    this.#record(uuid, row);
    return {id: uuid, ...link};
  };

  /**
   * A compaction may write the early history again, which would look like a rewind to the start. A row that follows
   * one which was written again under a new parent has moved with it, and is no mere copy.
   */
  #isCopy(uuid: string, {parentUuid, timestamp}: Row): boolean {
    const [earlier, fingerprint] = [this.#fingerprints.get(uuid), `${parentUuid} ${timestamp}`];
    this.#fingerprints.set(uuid, fingerprint);
    return fingerprint === earlier && (this.#numbers.get(parentUuid) ?? -1) < (this.#numbers.get(uuid) ?? -1);
  }

  #record(uuid: string, row: Row): void {
    const isSpoken = row.type === 'user' || row.type === 'assistant';
    const standIn = this.#skipsReply(row) ? this.#tip : this.#standIns.get(row.parentUuid);
    if (!isSpoken && standIn !== undefined) this.#standIns.set(uuid, standIn);
    else if (isSpoken || row.parentUuid === this.#tip) this.#tip = uuid;
    if (row.type === 'assistant') this.#latest.reply = this.#count;
    else if (isTyped(row)) this.#latest.prompt = this.#count;
    this.#numbers.set(uuid, this.#count++);
  }

  /**
   * The note of a request that was tried again, of a hook or of a tool's progress may be written after the reply, name
   * a row before it, and be the next prompt's parent. That is no rewind, since a rewind takes back a prompt.
   */
  #skipsReply({type, parentUuid, data}: Row): boolean {
    if (type !== 'system' && type !== 'progress') return false;
    const number = this.#numbers.get(parentUuid) ?? Infinity;
    // A tool that runs in the background reports on its call through later turns.
    const isFromTool = type === 'progress' && data?.type !== 'hook_progress';
    return number < this.#latest.reply && (number >= this.#latest.prompt || isFromTool);
  }

  /** Returns undefined if the named parent was compacted away, so that the row goes on from the row before. */
  #parentFor(named: string | null | undefined): string | null | undefined {
    return this.#isCompactedAway(named) ? undefined : (this.#standIns.get(named) ?? named);
  }

  /** The messages that a compaction keeps as they are stay where they were written, before it. */
  #ofCompaction({parentUuid, logicalParentUuid, compactMetadata}: Row): Omit<Link, 'id'> {
    const {preservedSegment: segment, preservedMessages: listed} = compactMetadata ?? {};
    const [first, last] = [
      segment?.headUuid ?? listed?.uuids?.[0],
      segment?.tailUuid ?? listed?.uuids?.at(-1),
    ];
    const parent = this.#parentFor(parentUuid ?? last ?? logicalParentUuid);
    this.#compaction = {
      at: this.#count,
      first: this.#numbers.get(first) ?? 0,
      last: this.#numbers.get(last) ?? -1,
    };
    return {parent, continues: true, hangs: true};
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
    // A reply that names a system row replaces the reply which that row skips, as when a broken stream is tried again.
    const named = type === 'user' ? this.#parentFor(row.parentUuid) : row.parentUuid;
    const parent = isStray ? undefined : named;
    if (isSummary(row)) return {parent, continues: !parent, hangs: true};
    if (type === 'assistant') return {parent, continues: !parent, message: message?.id};
    if (type !== 'user' || isMeta) return {parent, continues: isStray, isAside: true};
    return hasResults(row)
      ? {parent, continues: !parent, hangs: true, isAside: true}
      : {parent, continues: parent === undefined};
  }

  /** A resume does not load a row that was compacted away, and puts that row's children after the compaction. */
  #isCompactedAway(id: string | null | undefined): boolean {
    const {at, first, last} = this.#compaction;
    const number = this.#numbers.get(id) ?? Infinity;
    return number < at && (number < first || number > last);
  }
}

/**
 * The list of messages that a log builds up, and the history behind it. The list is what Gemini resumes with. What it
 * takes off the list's end is undone, and leaves the history too. What it takes out from further up did happen, and stays.
 * To compact, it puts a summary and copies of the latest messages on the end, under new ids, and takes out all the rest.
 */
import {isContext, isSaid, marksSummary, type Message, promptStart} from './messages.js';

export interface Entry {
  readonly id: string;
  /** The row at this offset added the message. */
  readonly addedAt: number;
  /** The row at this offset took the message off the list. */
  removedAt?: number;
  /** `aside` is a notice or Gemini's opening context, neither of which belongs to the exchange. */
  readonly role: 'user' | 'model' | 'aside';
  readonly isNotice: boolean;
  readonly isFromModel: boolean;
  readonly marksSummary: boolean;
  readonly prompt: string | undefined;
  /** The last prompt before a notice. A notice about a turn that was undone must not fall to the turn before. */
  readonly about: Entry | undefined;
  /** The message only repeats or sums up what the history has already. */
  standsIn?: 'summary' | 'copy';
}

const isExchanged = ({role}: Entry): boolean => role !== 'aside';

export class MessageList {
  #listed = new Map<string, Entry>();
  #history: Entry[] = [];
  #lastPrompt: Entry | undefined;

  get listed(): Entry[] {
    return [...this.#listed.values()];
  }

  get history(): Entry[] {
    const {listed} = this;
    // A log that breaks off in the middle of a compaction has the copies on its end, and the originals still.
    const lastReply = listed.findLastIndex(({isFromModel}) => isFromModel);
    const summary = listed.findLastIndex(entry => entry.marksSummary);
    const copies = new Set(lastReply >= 0 && summary > lastReply ? listed.slice(summary + 1) : []);
    const all = new Set(this.#history);
    return this.#history.filter(entry => !copies.has(entry) && (!entry.about || all.has(entry.about)));
  }

  get(id: string): Entry | undefined {
    return this.#listed.get(id);
  }

  /** A message whose id is on the list keeps its place. */
  add(message: Message, offset: number): Entry {
    const known = this.#listed.get(message.id);
    if (known) return known;
    const isNotice = !isSaid(message);
    const entry: Entry = {
      id: message.id,
      addedAt: offset,
      role: isNotice || isContext(message) ? 'aside' : message.type === 'user' ? 'user' : 'model',
      isNotice,
      isFromModel: message.model !== undefined,
      marksSummary: marksSummary(message),
      prompt: promptStart(message),
      about: isNotice ? this.#lastPrompt : undefined,
    };
    if (entry.prompt !== undefined) this.#lastPrompt = entry;
    this.#listed.set(entry.id, entry);
    this.#history.push(entry);
    return entry;
  }

  /** Replaces the list with `next`, which holds some of its entries, in any order. */
  keep(next: readonly Entry[], offset: number): void {
    const [listed, kept] = [this.listed, new Set(next)];
    const end = listed.findLastIndex(entry => kept.has(entry) && isExchanged(entry)) + 1;
    const isDropped = (entry: Entry): boolean => !kept.has(entry) && isExchanged(entry);
    const undone = listed.slice(end).filter(isDropped);
    for (const entry of listed) if (!kept.has(entry)) entry.removedAt = offset;
    this.#listed = new Map(next.map(entry => [entry.id, entry]));
    if (end === 0 && undone.length > 0) this.#history = [...next];
    else this.#undo(undone);
    this.#markCopies(listed.slice(0, end).filter(isDropped));
    this.#reorder();
  }

  /** To undo the copy of a turn undoes the turn. */
  #undo(entries: readonly Entry[]): void {
    const undone = new Set(entries);
    let prompts = entries.filter(({standsIn, prompt}) => standsIn === 'copy' && prompt !== undefined).length;
    for (const entry of prompts > 0 ? this.#history.toReversed() : []) {
      if (prompts === 0) break;
      if (undone.has(entry) || entry.standsIn || entry.removedAt === undefined) continue;
      undone.add(entry);
      if (entry.prompt !== undefined) prompts--;
    }
    this.#history = this.#history.filter(entry => !undone.has(entry));
  }

  /** The remaining messages need not be copies: they may be another conversation, which `/chat resume` has loaded. */
  #markCopies(dropped: readonly Entry[]): void {
    const left = this.listed.filter(isExchanged);
    if (!dropped.some(({role}) => role === 'model')) return;
    const summaryLength = left.slice(0, 2).findLastIndex(entry => entry.marksSummary) + 1;
    for (const entry of left.slice(0, summaryLength)) entry.standsIn = 'summary';
    if (left.some(({isFromModel}) => isFromModel)) return;
    const last = left.findLast(({prompt}) => prompt !== undefined)?.prompt;
    if (summaryLength > 0 || dropped.some(({prompt}) => prompt !== undefined && prompt === last))
      for (const entry of left.slice(summaryLength)) entry.standsIn ??= 'copy';
  }

  /** The history follows the list's order, and what is off the list stays behind the entry that it came after. */
  #reorder(): void {
    const leading: Entry[] = [];
    const runs = new Map<Entry, Entry[]>();
    let run = leading;
    for (const entry of this.#history) {
      if (entry.removedAt === undefined) runs.set(entry, (run = []));
      run.push(entry);
    }
    this.#history = [...leading, ...this.listed.flatMap(entry => runs.get(entry) ?? [])];
  }
}

/**
 * Turns the outer terminal's bytes into events. It has no clock: what may be the start of a longer
 * sequence is kept until more arrives or `flush` is called, so the result never depends on how the
 * bytes were cut into reads. Bytes are held as Latin-1 text, one character each.
 */
import {ALT} from '../../base/input.js';
import {MAX_INPUT_BYTES} from '../../protocol/channel.js';
import {csiEvent, mouseEvent, plainKey, ss3Event, type TerminalEvent} from './sequences.js';

/** `escape` and `introducer` are whole keys if nothing follows. The rest of a `sequence` or `paste` is surely on its way. */
export type Pending = 'escape' | 'introducer' | 'sequence' | 'paste';

interface Match {
  length: number;
  event: TerminalEvent | undefined;
}

const ESC = '\x1b';
const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';

const escapeThenAnyOf = (...forms: RegExp[]): RegExp =>
  new RegExp(`^${ESC}(${forms.map(({source}) => source).join('|')})`);

const CSI = /\x1b\[([\x20-\x3f]*)([\x40-\x7e])?/y;
/** OSC, DCS and APC replies. Only their known beginnings count, since `ESC ]`, `ESC P` and `ESC _` are also keys. */
const STRING = /\x1b((?:\]\d|P(?:[>!]\||>$|[01][$+]r)|_G)[^\x00-\x1f]*)(\x07|\x1b\\|\x1b$)?/y;
const STRING_BEGINNING = /\x1b(\]|P([>!]|[01][$+]?)?|_)$/y;
const UTF8 = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}/y;
const UTF8_BEGINNING = /[\xc2-\xf4][\x80-\xbf]{0,2}$/y;
/** Replies and mouse reports, which nobody types. One is still known when its rest comes after a flush. */
const REPORT = escapeThenAnyOf(
  /\](\d+;)+rgba?:([\da-fA-F/]*(\x07|\x1b\\))?/,
  /P>\|([ -~]*\x1b\\)?/,
  /\[\?\d[\d;]*(\$y|[cu])/,
  /\[[46];\d+;\d+t/,
  /\[<\d+;\d+;\d+[Mm]/,
);
const REPLY_BEGINNING = escapeThenAnyOf(
  /\](\d+;)*(\d*|r|rg|rgba?(:[\da-fA-F/]*\x1b?)?)$/,
  /P(>(\|[ -~]*\x1b?)?)?$/,
  /\[(\?[\d;]*\$?|[46](;[\d;]*)?)?$/,
);

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

const keyMatch = (character: string, length: number): Match => ({
  length,
  event: {type: 'key', key: plainKey(character)},
});

function withAlt({length, event}: Match): Match {
  return {
    length: length + 1,
    event: event?.type === 'key' ? {type: 'key', key: {...event.key, mods: event.key.mods | ALT}} : event,
  };
}

/** This matcher and the next two return undefined if they need more bytes, which they never do when `last` is set. */
function character(text: string, at: number, last: boolean): Match | undefined {
  if (text.charCodeAt(at) < 0x80) return keyMatch(text.charAt(at), 1);
  const [bytes] = matchAt(UTF8, text, at) ?? [];
  if (bytes) return keyMatch(Array.from(Buffer.from(bytes, 'latin1').toString())[0] ?? '', bytes.length);
  return !last && matchAt(UTF8_BEGINNING, text, at) ? undefined : {length: 1, event: undefined};
}

function controlSequence(text: string, at: number, last: boolean): Match | undefined {
  const [whole = '', parameters = '', final] = matchAt(CSI, text, at) ?? [];
  const rest = text.slice(at + whole.length, at + whole.length + 3);
  if (final === undefined) {
    if (rest === '' && !last) return undefined;
    return parameters === '' ? withAlt(keyMatch('[', 1)) : {length: whole.length, event: undefined};
  }
  // The Linux console sends F1 to F5 as `ESC [ [` and a letter.
  if (whole === '\x1b[[' && rest === '' && !last) return undefined;
  if (whole === '\x1b[[' && /^[A-E]/.test(rest))
    return {length: 4, event: csiEvent(String(11 + 'ABCDE'.indexOf(rest.charAt(0))), '~')};
  if (whole !== '\x1b[M') return {length: whole.length, event: csiEvent(parameters, final)};
  const [code = 0, x = 0, y = 0] = Array.from(rest, byte => byte.charCodeAt(0) - 32);
  if (rest.length === 3) return {length: 6, event: mouseEvent(code, x, y, false)};
  return last ? {length: 3 + rest.length, event: undefined} : undefined;
}

function escaped(text: string, at: number, last: boolean): Match | undefined {
  const [next, third] = [text[at + 1], text[at + 2]];
  if (next === undefined) return last ? keyMatch(ESC, 1) : undefined;
  if (next === '[') return controlSequence(text, at, last);
  if (next === 'O') {
    const event = third === undefined ? undefined : ss3Event(third);
    if (event) return {length: 3, event};
    if (third === undefined && !last) return undefined;
  }
  if (next === ESC) {
    // Some terminals send Alt with an arrow as ESC before the arrow's sequence.
    const tail = text.slice(at + 2, at + 4);
    if (/^[[O][A-D]$/.test(tail)) return withAlt({length: 3, event: ss3Event(tail.charAt(1))});
    return !last && /^[[O]?$/.test(tail) ? undefined : keyMatch(ESC, 1);
  }
  const [whole, body = '', terminator] = matchAt(STRING, text, at) ?? [];
  if (whole) {
    const unfinished = at + whole.length === text.length && (terminator === undefined || terminator === ESC);
    return unfinished && !last ? undefined : {length: whole.length, event: {type: 'reply', text: body}};
  }
  if (!last && matchAt(STRING_BEGINNING, text, at)) return undefined;
  const match = character(text, at + 1, last);
  return match && withAlt(match);
}

export class Decoder {
  /** While replies are awaited, what follows a flush is held back for as long as it may be the rest of one. */
  awaitsReplies = false;
  #kept = '';
  #paste: string[] | undefined;
  #pasteBytes = 0;
  #flushed = '';
  #sinceFlush = '';

  get pending(): Pending | undefined {
    if (this.#paste) return 'paste';
    if (this.#kept === '') return this.#sinceFlush ? 'introducer' : undefined;
    return /^\x1b+$/.test(this.#kept)
      ? 'escape'
      : /^\x1b+[[\]OP_]$/.test(this.#kept)
        ? 'introducer'
        : 'sequence';
  }

  /** Returns a read's text if it is only whole characters and continues nothing. Such a read need not go to `feed`. */
  plainText(data: Buffer): string | undefined {
    if (this.#paste || this.#kept || this.#flushed || this.#sinceFlush) return undefined;
    const text = data.toString();
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (
        code < 0x20 ||
        (code >= 0x7f && code < 0xa0) ||
        code === 0xfffd ||
        code === 0x2028 ||
        code === 0x2029
      )
        return undefined;
    }
    return text;
  }

  feed(data: Buffer): TerminalEvent[] {
    const text = this.#sinceFlush + data.toString('latin1');
    const mayBeReply = this.awaitsReplies && this.#flushed && REPLY_BEGINNING.test(this.#flushed + text);
    this.#sinceFlush = mayBeReply ? text : '';
    if (mayBeReply) return [];
    const [report = ''] = REPORT.exec(this.#flushed + text) ?? [];
    this.#kept += report.length > this.#flushed.length ? this.#flushed + text : text;
    this.#flushed = '';
    return this.#decode(false);
  }

  /** Decodes the pending bytes as they stand, once no more have come in time. */
  flush(): TerminalEvent[] {
    this.#flushed = this.#paste ? '' : this.#kept.replace(/^\x1b+/, ESC);
    this.#kept += this.#sinceFlush;
    this.#sinceFlush = '';
    return this.#decode(true);
  }

  #decode(last: boolean): TerminalEvent[] {
    const text = this.#kept;
    const events: TerminalEvent[] = [];
    let at = 0;
    while (at < text.length || this.#paste) {
      if (this.#paste) {
        const found = text.indexOf(PASTE_END, at);
        const end = found >= 0 ? found : last ? text.length : Math.max(at, text.length - PASTE_END.length);
        // Only enough of an overlong paste is kept to show that it is too long.
        if (this.#pasteBytes <= MAX_INPUT_BYTES) this.#paste.push(text.slice(at, end));
        this.#pasteBytes += end - at;
        at = found >= 0 ? end + PASTE_END.length : end;
        if (found < 0 && !last) break;
        events.push({type: 'paste', data: Buffer.from(this.#paste.join(''), 'latin1')});
        this.#paste = undefined;
      } else if (text.startsWith(PASTE_START, at)) {
        [this.#paste, this.#pasteBytes] = [[], 0];
        at += PASTE_START.length;
      } else {
        const match = (text[at] === ESC ? escaped : character)(text, at, last);
        if (!match) break;
        if (match.event) events.push(match.event);
        at += match.length;
      }
    }
    this.#kept = text.slice(at);
    return events;
  }
}

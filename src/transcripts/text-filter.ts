/**
 * Says that a conversation cannot hold a phrase, without its being read. It is a Bloom filter of every
 * three and four characters in a row and of each character outside ASCII. Case is folded, and white space counts as one space.
 * About half of its bits are set, so each of those in a phrase halves the conversations to look in.
 */
import {markupIn} from './search.js';

export interface TextFilter {
  /** The length is a power of two, or 0 for a filter that rules out nothing. */
  bits: Uint8Array;
  /** What the text has of JSON's keys and labels, which a scan of the file passes over. Null if that is too much to keep. */
  markup: string | null;
}

/** A filter starts with a bit for each byte of the file, within these bounds, and is then folded to fit its text. */
const BITS = {least: 2 ** 10, most: 2 ** 20};
/** More bits would rule out more conversations, but every search decrypts a share of each filter. */
const MOST_BITS_FOR_EACH_GRAM = 2.5;
/** A larger file would set every bit. */
const MAX_FILE_BYTES = 64 * 1024 * 1024;
const MAX_MARKUP_LENGTH = 2000;
/** Characters outside ASCII get bits of their own, since one or two may be a whole word, and a text has few kinds. */
const BITS_FOR_RARE_CHARACTER = 4;
const SPACE = 32;

/** The table is filled as characters are met. Two that differ only in case have the same entry. */
const folded = new Uint16Array(0x10000);

function fold(unit: number): number {
  const character = String.fromCharCode(unit);
  // Half of a surrogate pair has no case of its own, so all halves count as one.
  if (unit >= 0xd800 && unit <= 0xdfff) return 0xd800;
  return /\s/.test(character) ? SPACE : character.toLowerCase().toUpperCase().charCodeAt(0) || 1;
}

function setBit(bits: Uint8Array, gram: number): void {
  const mixed = Math.imul(gram ^ (gram >>> 15), 0x85ebca6b);
  const hash = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 12;
  const at = (hash >>> 3) & (bits.length - 1);
  bits[at] = (bits[at] ?? 0) | (1 << (hash & 7));
}

/** Sets the bit of each gram in a text. Nearly all of an indexing's own time is spent in this loop. */
function mark(text: string, bits: Uint8Array): void {
  const table = folded;
  for (let at = 0, gram = 0, length = 0, last = 0; at < text.length; at++) {
    const given = text.charCodeAt(at);
    const unit = table[given] || (table[given] = fold(given));
    // Skips a repeated space. One test that is seldom true costs far less than two, the first true at every space.
    if (((unit ^ SPACE) | (last ^ SPACE)) === 0) continue;
    gram = (gram << 8) | ((unit ^ (unit >>> 8)) & 0xff);
    last = unit;
    if (++length >= 3) setBit(bits, gram & 0xffffff);
    if (length >= 4) setBit(bits, gram);
    if (unit > 0x7f)
      for (let salt = 0; salt < BITS_FOR_RARE_CHARACTER; salt++) setBit(bits, unit | (salt << 16));
  }
}

const ONES = Uint8Array.from({length: 256}, (_, byte) => byte.toString(2).replaceAll('0', '').length);

export class FilterBuilder {
  readonly #bits: Uint8Array;
  readonly #markup = new Set<string>();

  constructor(fileBytes = BITS.most / 4) {
    const count = Math.min(BITS.most, 2 ** Math.ceil(Math.log2(Math.max(BITS.least, fileBytes))));
    this.#bits = new Uint8Array(fileBytes > MAX_FILE_BYTES ? 0 : count / 8);
  }

  get wantsText(): boolean {
    return this.#bits.length > 0;
  }

  add(text: string): void {
    if (!this.wantsText) return;
    mark(text, this.#bits);
    if (this.#markup.size < MAX_MARKUP_LENGTH) for (const piece of markupIn(text)) this.#markup.add(piece);
  }

  finish(): TextFilter {
    const bits = this.#bits;
    let [{length}, grams] = [bits, 0];
    for (let at = 0; at < length; at++) grams += ONES[bits[at] ?? 0] ?? 0;
    while (length * 8 > Math.max(BITS.least, grams * MOST_BITS_FOR_EACH_GRAM)) {
      length /= 2;
      for (let at = 0; at < length; at++) bits[at] = (bits[at] ?? 0) | (bits[at + length] ?? 0);
    }
    const markup = [...this.#markup].join(' ');
    return {
      bits: bits.slice(0, length),
      markup: this.wantsText && markup.length < MAX_MARKUP_LENGTH ? markup : null,
    };
  }
}

/** Bits that a filter must have set, in the byte at `at`, counted round and round the filter's length. */
export interface Probe {
  at: number;
  bits: number;
}

/** The filter of a text that holds the phrase passes all of these probes. */
export function probesOf(phrase: string): Probe[] {
  const own = new Uint8Array(BITS.most / 8);
  mark(phrase.trim(), own);
  const probes: Probe[] = [];
  for (let at = 0; at < own.length; at++) if (own[at]) probes.push({at, bits: own[at] ?? 0});
  return probes;
}

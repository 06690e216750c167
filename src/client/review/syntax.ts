/** The syntax colours of the hunks that are drawn. A hunk is drawn plain until the worker has answered for it. */
import {Worker} from 'node:worker_threads';
import type {Hunk} from '../../protocol/review/hunks.js';

export type TokenKind = 'plain' | 'comment' | 'keyword' | 'string' | 'constant' | 'name';

/** It runs from the end of the one before to `end`. */
export type Token = [end: number, kind: TokenKind];

export interface SyntaxRequest {
  id: number;
  path: string;
  /** The hunk's old lines and its new ones, since only each by itself is code. */
  sides: string[][];
}

export interface SyntaxAnswer {
  id: number;
  sides: Token[][][];
}

export class Syntax {
  readonly #tokens = new WeakMap<Hunk, (Token[] | undefined)[]>();
  readonly #asked = new Map<number, Hunk>();
  #worker: Worker | undefined;
  #lastId = 0;

  constructor(private readonly changed: () => void) {}

  /** Returns the tokens of each of the hunk's lines, as far as they are known. */
  of(path: string, hunk: Hunk): readonly (Token[] | undefined)[] {
    const known = this.#tokens.get(hunk);
    if (known) return known;
    const side = (absent: string): string[] =>
      hunk.lines.flatMap(({sign, text}) => (sign === absent ? [] : text));
    const request: SyntaxRequest = {id: ++this.#lastId, path, sides: [side('+'), side('-')]};
    this.#tokens.set(hunk, []);
    this.#asked.set(request.id, hunk);
    (this.#worker ??= this.#start()).postMessage(request);
    return [];
  }

  close(): void {
    void this.#worker?.terminate();
  }

  /** If an upgrade has taken the worker's file away, the review goes without colours. */
  #start(): Worker {
    const worker = new Worker(new URL('../syntax-entry.js', import.meta.url));
    worker.on('error', () => undefined).on('message', (answer: SyntaxAnswer) => this.#take(answer));
    worker.unref();
    return worker;
  }

  #take({id, sides: [before = [], after = []]}: SyntaxAnswer): void {
    const hunk = this.#asked.get(id);
    if (!hunk) return;
    this.#asked.delete(id);
    this.#tokens.set(
      hunk,
      hunk.lines.map(({sign, oldLine, newLine}) =>
        sign === '-' ? before[oldLine - hunk.oldStart] : after[newLine - hunk.newStart],
      ),
    );
    if (before.length + after.length > 0) this.changed();
  }
}

/** Cuts the text of a tmux.conf into tokens, by the rules under PARSING SYNTAX in tmux's manual. */

export type Token =
  | {type: 'word'; text: string; problem?: string}
  | {type: 'directive'; text: string}
  | {type: 'newline' | ';' | '{' | '}' | 'end'};

/** What `$NAME` and `~` stand for. */
export interface Variables {
  readonly values: Map<string, string>;
  /** This many more characters may be read or expanded. A few lines of `a=$a$a` would otherwise fill the memory. */
  budget: number;
}

const ESCAPES: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  e: '\x1b',
  f: '\f',
  n: '\n',
  r: '\r',
  s: ' ',
  t: '\t',
  v: '\v',
};

export class Lexer {
  /** Where the last token began. */
  start = 0;
  at = 0;
  readonly text: string;
  /** Where each line of the file begins in `text`, from which continuations are gone. */
  readonly #lineStarts: number[] = [];
  #problem: string | undefined;

  constructor(
    source: string,
    private readonly variables: Variables,
  ) {
    let text = '';
    const lines = source.split(/\r\n?|\n/);
    for (const [index, line] of lines.entries()) {
      this.#lineStarts.push(text.length);
      let kept = line.length;
      while (line[kept - 1] === '\\') kept--;
      const continues = (line.length - kept) % 2 === 1 && index < lines.length - 1;
      text += continues ? line.slice(0, -1) : `${line}\n`;
    }
    this.text = text.slice(0, -1);
  }

  lineAt(offset: number): number {
    let [low, high] = [0, this.#lineStarts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#lineStarts[middle] ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** A condition may be a bare format, which anywhere else would begin a comment. */
  next({isCondition = false} = {}): Token {
    this.#take(/[ \t]*/y);
    this.start = this.at;
    const format = isCondition ? this.#format() : undefined;
    if (format) return {type: 'word', text: format};
    this.#take(/#[^\n]*/y);
    if (this.at === this.text.length) return {type: 'end'};
    const mark = this.#take(/[\n;{}]/y)?.[0];
    if (mark) return {type: mark === ';' || mark === '{' || mark === '}' ? mark : 'newline'};
    const [directive] = this.#take(/%(?:if|elif|else|endif|hidden)(?!\S)/y) ?? [];
    if (directive) return {type: 'directive', text: directive};
    this.#problem = undefined;
    return {type: 'word', text: this.#word(), problem: this.#problem};
  }

  #take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text);
    if (found) this.at = pattern.lastIndex;
    return found ?? undefined;
  }

  #format(): string | undefined {
    if (!this.text.startsWith('#{', this.at)) return undefined;
    let depth = 0;
    for (let part; (part = this.#take(/#.|[^\n]/y)?.[0]);) {
      depth += Number(part === '#{') - Number(part === '}');
      if (depth === 0) break;
    }
    return this.text.slice(this.start, this.at);
  }

  #word(): string {
    let word = this.#tilde();
    for (;;) {
      const [part] = this.#take(/[^ \t\n;}'"\\$]+|['"\\$]/y) ?? [];
      if (part === undefined) return word;
      word += part === "'" || part === '"' ? this.#quoted(part) : this.#expanded(part);
    }
  }

  #quoted(quote: string): string {
    const opening = this.at;
    let text = quote === '"' ? this.#tilde() : '';
    for (;;) {
      const [part] = this.#take(quote === '"' ? /[^"\n\\$]+|./sy : /[^'\n]+|./sy) ?? [];
      if (part === quote) return text;
      if (part === undefined) break;
      // A line within quotes loses its indentation, and is dropped if it is a comment.
      if (part === '\n') this.#take(/[ \t]*(?:#(?![,#{}:])[^\n]*)?/y);
      text += quote === '"' ? this.#expanded(part) : part;
    }
    // tmux takes the rest of the file for the text. Going on from the next line loses less.
    this.at = opening;
    this.#take(/[^\n]*/y);
    this.#problem = 'a quote is left open';
    return '';
  }

  #expanded(part: string): string {
    if (part === '\\') return this.#escape();
    if (part !== '$') return part;
    const [, braced, bare] = this.#take(/\{(\w*)\}|([a-z_]\w*)/iy) ?? [];
    const name = braced ?? bare;
    if (name !== undefined) return this.#value(name);
    if (this.text[this.at] === '{') this.#problem = 'a ${…} holds more than the name of a variable';
    return part;
  }

  #escape(): string {
    const [, octal, short, long, other = '\\'] =
      this.#take(/([0-3][0-7]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|(.)/suy) ?? [];
    const code = octal ? parseInt(octal, 8) : parseInt(short ?? long ?? '', 16);
    if (code <= 0x10ffff) return String.fromCodePoint(code);
    if (long || /[0-7uU]/.test(other)) this.#problem = 'an escape after a backslash is not valid';
    return ESCAPES[other] ?? other;
  }

  /** `~user` is left as it is. */
  #tilde(): string {
    return this.#take(/~(?![^/\s"'])/y) ? this.#value('HOME') : '';
  }

  #value(name: string): string {
    const value = this.variables.values.get(name) ?? '';
    this.variables.budget -= value.length;
    if (this.variables.budget >= 0) return value;
    this.#problem = 'its variables make it too long';
    return '';
  }
}

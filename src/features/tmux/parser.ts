/**
 * Parses a tmux.conf into commands. As in tmux, assignments and `%if` take effect here, before any command does.
 * tmux refuses a whole file for one mistake. Here the mistake stays with its command, and the others are read.
 */
import {decideFormat} from './conditions.js';
import {Lexer, type Variables} from './lexer.js';

/** Text, or the commands between braces. */
export type Argument = string | Command[];

export interface Command {
  words: Argument[];
  /** Its first and last line, and how it was written. */
  lines: [number, number];
  source: string;
  problem?: string;
}

const MAX_DEPTH = 20;
const ASSIGNMENT = /^([a-z_]\w*)=(.*)$/is;
/** Before tmux 3.0 a brace was a key like any other. */
const BEFORE_KEY = /^(un)?bind(-key)?( -[nr]+)*$/;
const UNDECIDED = 'it is under a %if that only a running tmux can decide';

/** One `%if`. Undefined stands for what cannot be told. */
interface Branching {
  start: number;
  /** Whether the lines around it apply. */
  outer: boolean | undefined;
  holds: boolean | undefined;
  anyHeld: boolean | undefined;
}

class Parser {
  readonly #lexer: Lexer;
  readonly #branchings: Branching[] = [];

  constructor(
    source: string,
    private readonly variables: Variables,
  ) {
    this.#lexer = new Lexer(source, variables);
  }

  file(): Command[] {
    const {commands} = this.#commands(0);
    const unended = this.#branchings.map(({start}) =>
      this.#command({start, end: start + '%if'.length, words: [], problem: 'it has no %endif'}),
    );
    return [...commands, ...unended];
  }

  /** Whether the lines being read apply. */
  get #applies(): boolean | undefined {
    const last = this.#branchings.at(-1);
    const all = last ? [last.outer, last.holds] : [];
    return all.includes(false) ? false : all.includes(undefined) ? undefined : true;
  }

  #command({start, end, words, problem}: {start: number; end: number} & Partial<Command>): Command {
    const lexer = this.#lexer;
    const lines: Command['lines'] = [lexer.lineAt(start), lexer.lineAt(end - 1)];
    return {words: words ?? [], lines, source: lexer.text.slice(start, end), problem};
  }

  #commands(depth: number): {commands: Command[]; isClosed: boolean} {
    const lexer = this.#lexer;
    const commands: Command[] = [];
    let open: {start: number; end: number; words: Argument[]; problem?: string} | undefined;
    for (;;) {
      const token = lexer.next();
      const {start} = lexer;
      const isBrace = token.type === '{' || token.type === '}';
      const isKey = isBrace && open !== undefined && BEFORE_KEY.test(lexer.text.slice(open.start, open.end));
      if (token.type === 'word' && !open && !token.problem && this.#assigns(token.text)) continue;
      if (token.type === 'word' || token.type === '{' || isKey || (token.type === '}' && depth === 0)) {
        open ??= {start, end: start, words: []};
        const {word, problem} =
          token.type === 'word'
            ? {word: token.text, problem: token.problem}
            : isKey
              ? {word: token.type}
              : this.#braces(token.type, depth);
        open.words.push(word);
        open.problem ??= problem;
        open.end = lexer.at;
        continue;
      }
      // Within braces, a branch that does not apply is simply not there.
      if (open && (depth === 0 || this.#applies !== false))
        commands.push(this.#command({...open, problem: this.#branchProblem() ?? open.problem}));
      open = undefined;
      if (token.type === 'end' || token.type === '}') return {commands, isClosed: token.type === '}'};
      const problem = token.type === 'directive' ? this.#directive(token.text) : undefined;
      if (problem) commands.push(this.#command({start, end: lexer.at, problem}));
    }
  }

  #branchProblem(): string | undefined {
    return this.#applies ? undefined : this.#applies === false ? 'its %if branch does not apply' : UNDECIDED;
  }

  #braces(brace: string, depth: number): {word: Argument; problem?: string} {
    if (brace === '}') return {word: [], problem: 'a } closes nothing'};
    if (depth === MAX_DEPTH) return {word: [], problem: 'its braces are nested too deeply'};
    const {commands, isClosed} = this.#commands(depth + 1);
    return {
      word: commands,
      problem: isClosed ? commands.find(each => each.problem)?.problem : 'a { is never closed',
    };
  }

  #assigns(word: string): boolean {
    const [, name, value = ''] = ASSIGNMENT.exec(word) ?? [];
    if (name && this.#applies) this.variables.values.set(name, value);
    return name !== undefined;
  }

  #condition(): boolean | undefined {
    const token = this.#lexer.next({isCondition: true});
    return token.type === 'word' && !token.problem
      ? decideFormat(token.text, this.variables.values)
      : undefined;
  }

  /** Returns what is wrong with it, if anything is. `%hidden` only keeps a variable from panes, which get none anyway. */
  #directive(name: string): string | undefined {
    const {start} = this.#lexer;
    const last = this.#branchings.at(-1);
    if (name === '%hidden') return undefined;
    if (name === '%if') {
      const holds = this.#condition();
      this.#branchings.push({start, outer: this.#applies, holds, anyHeld: holds});
    } else if (!last) return 'no %if comes before it';
    else if (name === '%endif') this.#branchings.pop();
    else {
      const holds = name === '%else' || this.#condition();
      last.holds =
        last.anyHeld === true || holds === false ? false : last.anyHeld === false ? holds : undefined;
      last.anyHeld = holds === false || last.anyHeld === true ? last.anyHeld : holds;
    }
    return undefined;
  }
}

export const parseCommands = (source: string, variables: Variables): Command[] =>
  new Parser(source, variables).file();

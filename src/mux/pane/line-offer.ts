/**
 * Has a new shell put a remembered line at its prompt. The text is never typed: the shell got it at its launch, and has
 * bound one key that puts it in an empty line editor, and another that takes it out. So nothing else can read it, and
 * the keys keep their order with whatever else is typed.
 */
import {type Clock, Timer} from '../../base/clock.js';

/** These are F12 and F11 with every modifier. Fish 4 drops a sequence that is no key. */
const KEYS = {put: '\x1b[24;8~', take: '\x1b[23;8~'};
/**
 * The prompt stays empty for this long. Keys that were typed while the client started arrive meanwhile, and must neither
 * run the line nor join it. A command that they start must not be sent the key either.
 */
const TYPE_AHEAD_MS = 500;

export interface LiveOffer {
  /** In `answered`, a key has run or dropped the line, and the shell has yet to say which. */
  phase: 'starting' | 'at-prompt' | 'put' | 'answered' | 'over';
  /** Something has been typed since the line was put. */
  hasInput: boolean;
}

interface Shell {
  write(keys: string): void;
  /** Whether the line editor has turned bracketed paste on. */
  isEditing(): boolean;
  /** The user does not want the line. */
  declined(): void;
}

export class LineOffer {
  #phase: LiveOffer['phase'] = 'starting';
  #hasInput = false;
  #isPromptDrawn = false;
  readonly #timer: Timer;

  constructor(
    clock: Clock,
    private readonly shell: Shell,
  ) {
    this.#timer = new Timer(clock);
  }

  get isOpen(): boolean {
    return this.#phase !== 'over';
  }

  handOver(): LiveOffer {
    return {phase: this.#phase, hasInput: this.#hasInput};
  }

  inherit({phase, hasInput}: LiveOffer): void {
    [this.#phase, this.#hasInput] = [phase, hasInput];
    if (phase === 'at-prompt') this.#putLater();
  }

  promptBegan(): void {
    if (this.#phase === 'starting' || this.#phase === 'at-prompt') {
      [this.#phase, this.#isPromptDrawn] = ['at-prompt', false];
      this.#putLater();
    } else if (this.isOpen && this.#hasInput) this.#decline();
  }

  promptDrawn(): void {
    if (this.#phase === 'at-prompt' && !this.#isPromptDrawn) this.#putLater();
    this.#isPromptDrawn = true;
  }

  /** Takes all input to the shell. `key` is its name, if it is one. */
  typed(key: string | undefined): void {
    const isEnter = /^(Enter|C-[jm])$/.test(key ?? '');
    this.#hasInput = true;
    if (this.#phase === 'at-prompt' && isEnter) {
      this.#phase = 'starting';
      this.#timer.clear();
    } else if (this.#phase === 'at-prompt') this.#putLater();
    else if (this.#phase === 'put' && isEnter) this.#phase = 'answered';
    // The phase stays, since in some editing modes these keys leave the line, and a script must still not add to it.
    else if (this.#phase === 'put' && (key === 'C-c' || key === 'C-u')) this.shell.declined();
  }

  /** Takes the line off the prompt, unless the user has changed it. */
  withdraw(): void {
    if (this.#phase !== 'put') return;
    this.shell.write(KEYS.take);
    this.#decline();
  }

  close(): void {
    this.#phase = 'over';
    this.#timer.clear();
  }

  #decline(): void {
    this.close();
    this.shell.declined();
  }

  /** Until the line editor has the terminal, the key would be echoed. */
  #putLater(): void {
    this.#timer.set(TYPE_AHEAD_MS, () =>
      this.#isPromptDrawn || this.shell.isEditing() ? this.#put() : this.#putLater(),
    );
  }

  #put(): void {
    [this.#phase, this.#hasInput] = ['put', false];
    this.shell.write(KEYS.put);
  }
}

/** The key encodings that a program asked for and that xterm does not track: kitty's and modifyOtherKeys. */
import type {Xterm} from './xterm.js';

/** Flag 2 is left out, since it promises repeats and releases, and a client passes on only presses. */
const KITTY_FLAGS = 0b11101;
const MAX_STACK = 16;

export class KeyboardModes {
  modifyOtherKeys = 0;
  /** Each screen has its own stack, whose last entry is in force. */
  stacks = {normal: [0], alternate: [0]};

  constructor(
    private readonly xterm: Xterm,
    reply: (text: string) => void,
  ) {
    const on = (prefix: string, final: string, handle: (first: number, second: number) => void): void => {
      xterm.parser.registerCsiHandler({prefix, final}, params => {
        const [first = 0, second = 0] = params.filter(param => typeof param === 'number');
        handle(first, second);
        return true;
      });
    };
    on('?', 'u', () => reply(`\x1b[?${this.kitty}u`));
    on('>', 'u', flags => {
      if (this.#stack.push(flags) > MAX_STACK) this.#stack.splice(1, 1);
    });
    on('<', 'u', count => {
      this.#stack.splice(-(count || 1));
      if (this.#stack.length === 0) this.#stack.push(0);
    });
    on('=', 'u', (flags, how) => {
      const next = how === 2 ? this.kitty | flags : how === 3 ? this.kitty & ~flags : flags;
      this.#stack.splice(-1, 1, next);
    });
    on('>', 'm', (resource, level) => {
      // With no parameters, the sequence resets every resource.
      if (resource === 4 || (resource === 0 && level === 0)) this.modifyOtherKeys = Math.min(level, 2);
    });
    on('>', 'n', resource => {
      if (resource === 4) this.modifyOtherKeys = 0;
    });
    on('?', 'm', resource => {
      if (resource === 4) reply(`\x1b[>4;${this.modifyOtherKeys}m`);
    });
    xterm.buffer.onBufferChange(({type}) => {
      if (type === 'normal') this.stacks.alternate = [0];
    });
  }

  get kitty(): number {
    return (this.#stack.at(-1) ?? 0) & KITTY_FLAGS;
  }

  reset(): void {
    this.modifyOtherKeys = 0;
    this.stacks = {normal: [0], alternate: [0]};
  }

  get #stack(): number[] {
    return this.stacks[this.xterm.buffer.active.type];
  }
}

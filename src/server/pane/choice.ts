/** The question that a pane asks before it launches its agent, when the `resume` setting is `ask`. */
import {type Key, keyName} from '../../model/input.js';
import type {Pane} from './pane.js';

const OPTIONS = ['Resume Conversation', 'Start Fresh'];

export class ResumeChoice {
  #at = 0;

  constructor(
    private readonly pane: Pane,
    private readonly answered: (resume: boolean) => void,
  ) {
    this.#write(`\x1b[?25l\x1b[?7l${'\n'.repeat(OPTIONS.length)}`);
    this.#draw();
  }

  key(key: Key): void {
    const name = keyName(key);
    const direct = [/^[1r]$/i, /^[2f]$/i].findIndex(keys => keys.test(name));
    if (direct >= 0 || name === 'Enter') this.answered((direct >= 0 ? direct : this.#at) === 0);
    else if (/^(Up|Down|Left|Right|Tab|j|k)$/.test(name)) {
      this.#at = 1 - this.#at;
      this.#draw();
    }
  }

  erase(): void {
    this.#write(`\r\x1b[${OPTIONS.length}A\x1b[J\x1b[?7h\x1b[?25h`);
  }

  #draw(): void {
    const lines = OPTIONS.map(
      (option, index) =>
        `${index === this.#at ? '\x1b[1;7m›' : ' '} ${index + 1}. ${option} \x1b[m\x1b[K\r\n`,
    );
    this.#write(`\r\x1b[${OPTIONS.length}A${lines.join('')}`);
  }

  #write(text: string): void {
    this.pane.output.write(Buffer.from(text));
  }
}

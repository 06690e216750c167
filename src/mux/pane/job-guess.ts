/** Tells what a shell with no integration is running, from its foreground job and the keys. It is only ever shown. */
import type {PaneCore} from './core.js';

export class JobGuess {
  /** What the keys spelled at the last Enter that went to the shell itself. */
  #typed: string | undefined;

  constructor(private readonly pane: Pick<PaneCore, 'caption' | 'commandLine' | 'watch'>) {}

  entered(typed: string): void {
    if (this.pane.caption.foreground === undefined) this.#typed = typed;
  }

  /** Call this when the foreground job has been looked at. */
  update(): void {
    const {caption, commandLine, watch} = this.pane;
    const [name, typed] = [watch ? undefined : caption.foreground, this.#typed];
    if (typed === undefined) return;
    // Keys that do not name the job may have been a password, and the draft has a line break for a key that edits.
    const isSpelled = name !== undefined && typed.split(/[\s/]/).includes(name) && !/\p{Cc}/u.test(typed);
    const text = isSpelled ? typed : name;
    if (text !== commandLine.current?.text)
      commandLine.set(text === undefined ? undefined : {text, isGuess: true});
  }
}

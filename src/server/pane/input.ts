/** Gives keys, pastes and the mouse to a pane's program, each in the encoding that the program asked for. */
import {type Key, keyName, type Mouse} from '../../model/input.js';
import {encodeKey, encodePaste} from '../../terminal/key-encoding.js';
import {encodeMouse} from '../../terminal/mouse-encoding.js';
import type {Pane} from './pane.js';

export const ENTER: Key = {name: 'Enter', mods: 0};

export class PaneInput {
  /** What was typed before the program started. */
  #held: (() => void)[] = [];

  constructor(private readonly pane: Pane) {}

  key(key: Key): void {
    const {pane} = this;
    const isEnter = keyName(key) === 'Enter';
    if (isEnter && pane.status.current === 'exited') void pane.relaunch();
    else {
      this.#write(() => {
        if (isEnter) pane.program?.tracker?.prompted();
        return Buffer.from(encodeKey(key, pane.output.emulator.modes));
      });
    }
  }

  text(text: string): void {
    this.#write(() => {
      const {modes} = this.pane.output.emulator;
      return Buffer.from(
        modes.kitty ? Array.from(text, name => encodeKey({name, mods: 0}, modes)).join('') : text,
      );
    });
  }

  paste(data: Buffer): void {
    if (data.length > 0) this.#write(() => encodePaste(data, this.pane.output.emulator.modes.bracketedPaste));
  }

  /** The event's place is in the pane's view. */
  mouse(event: Mouse): void {
    const {output, program} = this.pane;
    const data = encodeMouse({...event, y: Math.max(0, event.y - output.lift)}, output.emulator.modes);
    // A pointer that only passes over is not the user acting on the pane.
    if (data && event.action === 'move' && output.emulator.modes.sgrMouse) program?.reply(data.toString());
    else if (data) this.#write(() => data);
  }

  focus(focused: boolean): void {
    if (this.pane.output.emulator.modes.focusReports) this.pane.program?.reply(focused ? '\x1b[I' : '\x1b[O');
  }

  release(): void {
    for (const write of this.#held.splice(0)) write();
  }

  drop(): void {
    this.#held = [];
  }

  #write(encode: () => Buffer): void {
    const {pane} = this;
    if (!pane.program) {
      if (pane.status.current === 'starting') this.#held.push(() => this.#write(encode));
      return;
    }
    if (pane.idle) pane.saver.touch();
    pane.idle = false;
    pane.output.typed();
    pane.program.input(encode());
  }
}

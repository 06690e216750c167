// A pane whose program does nothing itself: the test prints on its terminal, and reads what it was sent.
import {closeSync, constants, existsSync, openSync, readFileSync, writeSync} from 'node:fs';
import {join} from 'node:path';
import {until} from './until.js';

let count = 0;

export class Probe {
  #taken = 0;

  /** `command` makes the pane. `reader` is the shell command that copies the input. */
  static async open(box, command = ['new-tab'], reader = 'cat') {
    const file = join(box.root, `probe-${++count}`);
    const script = `stty raw -echo; tty > "$0.tty"; exec > "$0"; ${reader}`;
    const id = await box.run(...command, '--', 'sh', '-c', script, file);
    await until(() => existsSync(file));
    return new Probe(id, file);
  }

  constructor(id, file) {
    this.id = id;
    this.file = file;
  }

  print(text) {
    const tty = openSync(
      readFileSync(`${this.file}.tty`, 'utf8').trim(),
      constants.O_WRONLY | constants.O_NOCTTY,
    );
    writeSync(tty, text);
    closeSync(tty);
  }

  /** Waits until the input ends with `end`, and resolves to what came before that and since the last call. */
  async readUntil(end) {
    const unread = () => readFileSync(this.file).subarray(this.#taken).toString();
    const text = await until(
      () => [unread()].find(text => text.endsWith(end)),
      () => `${JSON.stringify(end)} after ${JSON.stringify(unread().slice(-500))}`,
    );
    this.#taken += Buffer.byteLength(text);
    return text.slice(0, -end.length);
  }

  /** Prints, and waits until the pane has taken it in. Resolves to the answers, and any other unread input. */
  ask(text) {
    this.print(`${text}\x1b[5n`);
    return this.readUntil('\x1b[0n');
  }

  /** Sends `data` through a terminal, and resolves to the input that it became. */
  receive(terminal, data = '') {
    terminal.type(`${data}§`);
    return this.readUntil('§');
  }
}

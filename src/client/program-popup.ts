/** Gives all input to the program in this client's popup, for as long as the server shows one. The screen draws it. */
import {messageOf} from '../base/failure.js';
import {contains} from '../base/geometry.js';
import {type Key, type Mouse, parseKey} from '../base/input.js';
import type {PopupInput} from '../protocol/messages.js';
import {findCommand} from '../protocol/parse-command.js';
import {ignoreCancelled, type ScreenContext} from './screen-context.js';
import type {Page} from './ui/overlay.js';

export class ProgramPopup implements Page {
  #open: {id: string; close: () => void} | undefined;

  constructor(private readonly context: ScreenContext) {}

  /** Call it when the screen's state has changed. */
  follow(): void {
    const {screen, guardQuestion} = this.context;
    const id = screen.state?.popup?.id;
    if (id === this.#open?.id) return;
    this.#open?.close();
    this.#open = undefined;
    if (id === undefined) guardQuestion();
    else
      void screen.open<never>(({close}) => {
        this.#open = {id, close};
        return this;
      });
  }

  key(key: Key): void {
    this.#send({type: 'key', key});
  }

  paste(text: string): void {
    this.#send({type: 'paste', base64: Buffer.from(text).toString('base64')});
  }

  mouse(event: Mouse): void {
    const rect = this.context.screen.state?.popup?.rect;
    if (rect && contains(rect, event))
      this.#send({type: 'mouse', event: {...event, x: event.x - rect.x, y: event.y - rect.y}});
  }

  async beforeCommand(words: readonly string[]): Promise<boolean> {
    const {screen, call, send} = this.context;
    const {name} = findCommand([...words]);
    const prefix = parseKey(screen.settings.prefix);
    if (name === 'redraw' || (name === 'popup' && words.includes('--close'))) return true;
    if (name === 'send-prefix' && prefix) this.key(prefix);
    else if (name === 'paste' && this.#open)
      send({type: 'popup', id: this.#open.id, input: {type: 'paste-buffer'}});
    else if (name === 'close')
      void call('popup', {flags: {close: true}})
        .catch(ignoreCancelled)
        .catch((error: unknown) => screen.notices.add(messageOf(error)));
    else
      screen.notices.add(
        `Leave the popup first; ${screen.keyToClosePopup ?? '"reprise popup --close"'} closes it`,
      );
    return Promise.resolve(false);
  }

  /** Input names its popup, so that what was typed for one that has just closed reaches no pane. */
  #send(input: PopupInput): void {
    if (this.#open) this.context.send({type: 'popup', id: this.#open.id, input});
  }
}

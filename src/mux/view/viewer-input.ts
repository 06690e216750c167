/** Routes one client's keys and mouse: to copy mode where that client has it open, else to the pane's program. */
import {messageOf} from '../../base/failure.js';
import {clamp, type Point} from '../../base/geometry.js';
import {ALT, type Key, LEFT_BUTTON, type Mouse, SHIFT, WHEEL_DOWN, WHEEL_UP} from '../../base/input.js';
import {LatinKeys} from '../../base/latin-keys.js';
import type {Caller, Input, Preferences} from '../../protocol/messages.js';
import {keyStyleOf} from '../../scrollback/copy-keys.js';
import {CopyMode} from '../../scrollback/copy-mode.js';
import {CopyView} from '../../scrollback/copy-view.js';
import type {Settings} from '../../settings/table.js';
import type {Pane} from '../pane/pane.js';
import {resizeTo} from '../resizing.js';
import type {Workspace} from '../workspace.js';
import {settingsFor} from './client-settings.js';

const WHEEL_ROWS = 3;
/** A paste into copy mode can only be meant for its search. */
const MAX_PASTED_SEARCH = 1000;

interface Host {
  readonly workspace: Workspace;
  readonly inputPane: Pane | undefined;
  readonly isCovered: boolean;
  readonly client: {
    readonly caller: Readonly<Caller>;
    readonly preferences?: Preferences;
    notice(text: string): void;
  };
  readonly frames: {redraw(): void};
  copy(text: string): void;
}

export class ViewerInput {
  readonly #copyModes = new WeakMap<object, {mode: CopyMode; byWheel: boolean}>();
  /** Where the left button went down, while Reprise and not the program has the drag. */
  #drag: {from: Point; selecting: boolean} | undefined;
  readonly #layout: LatinKeys;

  constructor(private readonly viewer: Host) {
    this.#layout = new LatinKeys(viewer.client.caller.env);
  }

  copyModeIn(pane: Pick<Pane, 'output'>): CopyMode | undefined {
    const mode = this.#copyModes.get(pane)?.mode;
    mode?.view.resize(pane.output.emulator.size);
    return mode;
  }

  /** Opened `byWheel`, it closes again when the wheel reaches the bottom. */
  openCopyMode(pane: Pane, byWheel = false): CopyMode {
    const open = this.copyModeIn(pane);
    if (open) return open;
    const {output} = pane;
    const mode = new CopyMode(
      new CopyView(output.textToViewBottom(), output.emulator.size, output.view().cursor),
      keyStyleOf(this.#settings['copyMode.keys'], this.viewer.client.caller.env),
      {
        changed: () => this.viewer.frames.redraw(),
        left: copied => {
          this.closeCopyMode(pane);
          if (copied) this.viewer.copy(copied);
        },
        unused: keys => {
          for (const key of keys) pane.input.key(key);
        },
      },
    );
    this.#copyModes.set(pane, {mode, byWheel});
    this.viewer.frames.redraw();
    return mode;
  }

  closeCopyMode(pane: Pane): void {
    this.#copyModes.delete(pane);
    this.viewer.frames.redraw();
  }

  receive(input: Input): void {
    const {viewer} = this;
    const {workspace, client} = viewer;
    try {
      const pane = 'pane' in input && !viewer.isCovered ? workspace.panes.get(input.pane) : viewer.inputPane;
      if (!pane) return;
      if (input.type === 'key' || input.type === 'text') pane.program?.putFirst();
      pane.input.ahead.fromUser(() => {
        if (input.type === 'key') this.key(pane, input.key);
        else if (input.type === 'text') this.#text(pane, input.text);
        else if (input.type === 'paste') this.#paste(pane, Buffer.from(input.base64, 'base64'));
        else if (input.type === 'mouse') this.#mouse(pane, input.event, input.clicks);
        else if (input.type === 'border') resizeTo(workspace, pane, input, {trailing: true});
      });
    } catch (error) {
      client.notice(messageOf(error));
    }
  }

  key(pane: Pane, key: Key): void {
    const mode = this.copyModeIn(pane);
    if (!mode) pane.input.key(key);
    else if (mode.status.prompt) mode.key(key);
    // Outside a search, copy mode's letters are commands, which go by their place on the keyboard.
    else mode.key(this.#layout.inPlaceOf(key, this.#settings.keyboardLayout));
  }

  #text(pane: Pane, text: string): void {
    if (!this.copyModeIn(pane)) pane.input.text(text);
    else for (const name of text) this.key(pane, {name, mods: 0});
    this.#layout.noteTyped(text);
  }

  #paste(pane: Pane, data: Buffer): void {
    if (this.copyModeIn(pane)?.status.prompt)
      this.#text(pane, data.toString('utf8', 0, MAX_PASTED_SEARCH).replace(/\p{Cc}/gu, ''));
    else {
      this.closeCopyMode(pane);
      pane.input.paste(data);
    }
  }

  #mouse(pane: Pane, event: Mouse, clicks: number): void {
    const {size, modes} = pane.output.emulator;
    const inside = {...event, x: clamp(event.x, 0, size.cols - 1), y: clamp(event.y, 0, size.rows - 1)};
    const isWheel = event.button === WHEEL_UP || event.button === WHEEL_DOWN;
    const isClick = event.action === 'press' && event.button < WHEEL_UP;
    if (isClick) this.#drag = undefined;
    const {workspace} = this.viewer;
    if (isClick && pane !== this.viewer.inputPane) {
      workspace.select(pane, this.viewer.client);
      // The program must hear that it has the focus before it gets the click.
      workspace.refresh();
    }
    const takenOver =
      this.#drag !== undefined ||
      this.#copyModes.has(pane) ||
      (event.mods & (isWheel ? ALT : ALT | SHIFT)) !== 0;
    if (modes.mouse !== 'none' && !takenOver && !pane.launcher.isAsleep) pane.input.mouse(inside);
    else if (isWheel) this.#wheel(pane, event.button === WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS);
    else if (event.button === LEFT_BUTTON) this.#select(pane, inside, {clicks, beyond: event.y - inside.y});
    else return;
    this.viewer.frames.redraw();
  }

  #wheel(pane: Pane, rows: number): void {
    const mode = rows < 0 ? this.openCopyMode(pane, true) : this.copyModeIn(pane);
    mode?.view.scroll(rows);
    if (mode?.view.atBottom && !mode.view.selection && this.#copyModes.get(pane)?.byWheel)
      this.closeCopyMode(pane);
  }

  /** `beyond` is how many rows the pointer is past the pane's top or bottom. */
  #select(pane: Pane, event: Mouse, {clicks, beyond}: {clicks: number; beyond: number}): void {
    const drag = this.#drag;
    if (event.action === 'press') {
      this.#drag = {from: event, selecting: clicks > 1};
      const view = this.copyModeIn(pane)?.view;
      if (view) view.selection = undefined;
      view?.moveTo(view.placeAt(event));
      if (clicks > 1) this.openCopyMode(pane).selectAround(event, clicks === 2 ? 'word' : 'line');
    } else if (event.action === 'release') {
      this.#drag = undefined;
      if (drag?.selecting) this.copyModeIn(pane)?.act('copy');
    } else if (
      drag &&
      (drag.selecting || event.x !== drag.from.x || event.y !== drag.from.y || beyond !== 0)
    ) {
      const {view} = this.openCopyMode(pane);
      if (!drag.selecting)
        view.selection = {anchor: view.placeAt(drag.from), shape: 'characters', inclusive: true};
      // A lone pane's top row is the terminal's, and the pointer cannot go above it.
      view.scroll(beyond || (event.y === 0 && drag.from.y > 0 && event.x === 0 ? -1 : 0));
      view.moveTo(view.placeAt(event));
      drag.selecting = true;
    }
  }

  get #settings(): Settings {
    return settingsFor(this.viewer.workspace.mux.config, this.viewer.client);
  }
}

/**
 * What one attached client is sent of the screen: the rows that changed since its last frame.
 *
 * What the focused pane prints just after a key is taken for its echo. That goes at once, in a frame
 * of its own that waits for no other pane, and even if the frame before it has yet to be drawn. The
 * commonest echo, the very character that was typed, is passed on before it is even parsed.
 */
import {isDeepStrictEqual} from 'node:util';
import type {Styled} from '../../base/styled-text.js';
import type {ScreenMessage} from '../../protocol/messages.js';
import type {Frame} from '../../protocol/screen-state.js';
import type {Pane} from '../pane/pane.js';
import {FramePace} from './frame-pace.js';
import {type ScreenSource, screenState} from './screen-state.js';
import type {UndrawnFrames} from './undrawn-frames.js';

/** How many echoes one input may have: a program may write its answer in parts. */
const ECHOES = 4;
/** About what JSON adds to a frame, and to each of its rows. */
const OVERHEAD_BYTES = {frame: 90, row: 8};
const NO_CURSOR = {x: -1, y: -1, visible: false, shape: 0};

/** A pane or a popup. */
type Shown = Pick<Pane, 'id' | 'output'>;

interface Host extends ScreenSource {
  readonly usedAt: number;
  readonly isAttached: boolean;
  readonly client: ScreenSource['client'] & {send(message: ScreenMessage): void};
}

export class Frames {
  /** The character that was just typed, until the pane answers. */
  typed: string | undefined;
  readonly #pace: FramePace;
  readonly #sent = {state: '', focus: '', cursor: NO_CURSOR, rows: new Map<string, Styled[]>()};
  /** Panes that have printed since their rows were sent. */
  readonly #unshown = new WeakSet<Shown>();
  #echoesLeft = 0;

  constructor(private readonly viewer: Host) {
    const {store, clock} = viewer.workspace.mux;
    const paced = {
      usedAt: () => viewer.usedAt,
      ready: () => store.savedBriefly(),
      sendFrame: () => this.sendNow(),
    };
    this.#pace = new FramePace(paced, clock);
  }

  get undrawn(): UndrawnFrames {
    return this.#pace.undrawn;
  }

  /** The screen has changed since the last frame that the client drew. */
  get isBehind(): boolean {
    return this.#pace.stale !== undefined || this.undrawn.bytes > 0;
  }

  /** Has a client that is up to date say so, by which a link that stalls is noticed while the screen is still. */
  ping(): void {
    if (this.isBehind || this.undrawn.count > 0) return;
    this.undrawn.sent(0);
    this.viewer.client.send({type: 'ping'});
  }

  redraw(): void {
    this.#pace.changed('all');
  }

  drawn(): void {
    this.#pace.drawn();
  }

  expectEcho(): void {
    this.#echoesLeft = ECHOES;
  }

  /** A pane in view is about to print this. */
  printing(pane: Pane, data: Buffer): void {
    const {typed: text, viewer} = this;
    if (text === undefined || pane.id !== this.#sent.focus || viewer.preview) return;
    this.typed = undefined;
    const isBehind = this.#unshown.has(pane) || this.#pace.stale === 'all';
    if (isBehind || data.length > 3 || data.toString() !== text) return;
    if (!pane.output.emulator.printsPlainly || viewer.input.copyModeIn(pane)) return;
    viewer.client.send({type: 'text', text});
    // The program may take it back, and the frame that mends that would seem to hold nothing new.
    this.#sent.cursor = NO_CURSOR;
    this.#echoesLeft = 0;
  }

  /** A pane in view has printed something. */
  printed(pane: Shown): void {
    const pace = this.#pace;
    this.#unshown.add(pane);
    // It is in view for another client.
    if (!this.#sent.rows.has(pane.id)) return;
    const isEcho = this.#echoesLeft > 0 && pane.id === this.#sent.focus && pace.followsInput;
    if (isEcho && pace.stale !== 'all' && this.#isOpen && this.#sendEcho(pane)) this.#echoesLeft--;
    pace.changed('output', {beside: pane.id !== this.#sent.focus});
  }

  sendNow(): void {
    this.#pace.caughtUp({sentBytes: this.#isOpen ? this.#sendWhole() : 0});
  }

  get #isOpen(): boolean {
    return !this.viewer.workspace.stopped && this.viewer.isAttached;
  }

  /** A remote client answers an echo as it does any frame, since its link has only so much room. */
  #sendEcho(pane: Shown): boolean {
    if (!this.viewer.client.caller.remote) return this.#send({isEcho: true}, [pane]) > 0;
    const bytes = this.undrawn.hasRoomForEcho ? this.#send({}, [pane]) : 0;
    if (bytes > 0) this.undrawn.sent(bytes);
    return bytes > 0;
  }

  #sendWhole(): number {
    const state = screenState(this.viewer);
    const sent = this.#sent;
    const [before, now] = [sent.state, JSON.stringify(state)];
    sent.state = now;
    const {workspace, preview, popup} = this.viewer;
    sent.focus = popup?.id ?? (preview?.isPopup ? preview.pane.id : state.focus);
    const panes = [
      ...new Set([...state.panes.map(({id}) => workspace.pane(id)), ...(preview ? [preview.pane] : [])]),
      ...(popup ? [popup] : []),
    ];
    sent.rows = new Map(panes.map(({id}) => [id, sent.rows.get(id) ?? []]));
    return this.#send(now === before ? {} : {state}, panes);
  }

  /** Returns about how many bytes were sent, which is 0 if there was nothing to send. */
  #send({state, isEcho}: Pick<Frame, 'state'> & {isEcho?: true}, panes: readonly Shown[]): number {
    const {input, client} = this.viewer;
    const sent = this.#sent;
    const frame: ScreenMessage = {type: 'frame', isEcho, state, rows: {}, cursor: sent.cursor};
    let bytes = state === undefined ? 0 : sent.state.length;
    for (const pane of panes) {
      const {rows, cursor} = input.copyModeIn(pane)?.render() ?? pane.output.view();
      const before = sent.rows.get(pane.id) ?? [];
      for (let y = 0; y < rows.length; y++) {
        if (rows[y] === before[y]) continue;
        (frame.rows[pane.id] ??= {})[y] = rows[y] ?? '';
        bytes += (rows[y]?.length ?? 0) + OVERHEAD_BYTES.row;
      }
      if (pane.id === sent.focus) frame.cursor = cursor;
      sent.rows.set(pane.id, rows);
      this.#unshown.delete(pane);
    }
    if (bytes === 0 && isDeepStrictEqual(frame.cursor, sent.cursor)) return 0;
    sent.cursor = frame.cursor;
    client.send(frame);
    return bytes + OVERHEAD_BYTES.frame;
  }
}

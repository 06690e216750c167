/** What one server has sent of the screen. Frames hold only what has changed, so each server's are added up apart. */
import {type Cell, toCells} from '../../base/styled-text.js';
import type {Frame, PaneState, PopupState, ScreenState} from '../../protocol/screen-state.js';

export class ServerView {
  state: ScreenState | undefined;
  cursor: Frame['cursor'] = {x: 0, y: 0, visible: false, shape: 0};
  #rows = new Map<string, Cell[][]>();

  /** The host is null for this machine's server. */
  constructor(readonly host: string | null) {}

  rowsOf(id: string): Cell[][] {
    return this.#rows.get(id) ?? [];
  }

  /** `changed` is told of each row that the frame holds. */
  take({state, rows, cursor}: Frame, changed?: (shown: PaneState | PopupState, y: number) => void): void {
    this.state = state ?? this.state;
    const {panes = [], preview, popup} = this.state ?? {};
    const shown = [panes.filter(({id}) => id !== preview?.id), preview ?? [], popup ?? []].flat();
    if (state) this.#rows = new Map(shown.map(({id, rect}) => [id, this.rowsOf(id).slice(0, rect.rows)]));
    for (const each of shown) {
      const [kept, given] = [this.rowsOf(each.id), rows[each.id] ?? {}];
      for (const key in given) {
        const y = Number(key);
        const {cols, rows: height} = each.rect;
        if (this.host === null) kept[y] = toCells(given[y] ?? '');
        // A host could fill memory with what lies outside a pane.
        else if (y < height) kept[y] = toCells(given[y] ?? '').slice(0, cols);
        else continue;
        changed?.(each, y);
      }
    }
    this.cursor = cursor;
  }

  clear(): void {
    this.state = undefined;
    this.#rows.clear();
  }
}

/** A number and the id on each pane, for a moment. A digit goes to that pane. As in tmux, other keys are not lost. */
import type {Key} from '../../base/input.js';
import type {PaneState} from '../../protocol/screen-state.js';
import {isCancelKey, type Overlay, type OverlayHost} from './overlay.js';
import type {Surface} from './surface.js';
import {cut, pad, widthOf} from './text.js';

const SHOWN_MS = 2500;

export class PaneNumbers implements Overlay {
  constructor(
    private readonly view: () => {panes: readonly PaneState[]; focus: string | undefined},
    private readonly host: OverlayHost<string>,
  ) {
    setTimeout(() => host.close(), SHOWN_MS).unref();
  }

  draw({chrome, theme}: Surface): undefined {
    const {panes, focus} = this.view();
    for (const [index, {id, rect}] of panes.entries()) {
      const text = cut(
        `  ${index < 10 ? `${(index + 1) % 10}  ` : ''}${id} ${rect.cols}x${rect.rows}  `,
        rect.cols,
      );
      const lines = rect.rows >= 3 ? ['', text, ''] : [text];
      const [x, y] = [
        rect.x + Math.floor((rect.cols - widthOf(text)) / 2),
        rect.y + Math.floor((rect.rows - lines.length) / 2),
      ];
      for (const [row, line] of lines.entries())
        chrome.text(x, y + row, pad(line, widthOf(text)), id === focus ? theme.selected : theme.notice);
    }
  }

  giveWayTo(key: Key | undefined): void {
    if (!key || !(/^\d$/.test(key.name) || isCancelKey(key))) this.host.close();
  }

  key({name}: Key): void {
    this.host.close(/^\d$/.test(name) ? this.view().panes[(Number(name) + 9) % 10]?.id : undefined);
  }
}

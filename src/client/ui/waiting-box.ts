/** Shows that a command is under way which may take minutes, as a hook can. It takes every key, so that none is kept for a pane. */
import type {Key} from '../../base/input.js';
import {drawFrame, isCancelKey, type Overlay} from './overlay.js';
import type {Surface} from './surface.js';
import {cut, widthOf} from './text.js';

export class WaitingBox implements Overlay {
  hasTakenInput = false;

  constructor(
    private readonly text: string,
    private readonly cancel: () => void,
  ) {}

  draw(surface: Surface): undefined {
    const box = drawFrame(
      surface,
      {cols: Math.max(30, widthOf(this.text)), rows: 1},
      {title: '', hints: 'Esc cancel'},
    );
    surface.chrome.text(box.x, box.y, cut(this.text, box.cols), '');
  }

  key(key: Key): void {
    if (isCancelKey(key)) this.cancel();
    else this.hasTakenInput = true;
  }
}

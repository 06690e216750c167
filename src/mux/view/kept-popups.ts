/** The popups of screens whose link has dropped. A program in one may hold work that is not saved. */
import type {Clock} from '../../base/clock.js';
import type {Popup} from './popup.js';

/** A dropped link cannot be told from a terminal that was closed, so a popup is not kept for ever. */
const KEPT_MS = 3_600_000;

const kept = new Map<string, {popup: Popup; cancel: () => void}>();

export function takePopup(screenId: string | undefined): Popup | undefined {
  const {popup, cancel} = kept.get(screenId ?? '') ?? {};
  kept.delete(screenId ?? '');
  cancel?.();
  return popup;
}

export function keepPopup(screenId: string, popup: Popup, clock: Clock): void {
  kept.set(screenId, {popup, cancel: clock.after(KEPT_MS, () => takePopup(screenId)?.close())});
}

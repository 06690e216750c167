import {ALT, CTRL, type Mouse, NO_BUTTON, SHIFT} from '../base/input.js';

export interface MouseModes {
  mouse: 'none' | 'x10' | 'vt200' | 'drag' | 'any';
  sgrMouse: boolean;
}

const MOTION = 32;
/** The old encoding has one byte for each coordinate. */
const MAX_OLD_COORDINATE = 222;

function isWanted({action, button}: Mouse, mode: MouseModes['mouse']): boolean {
  if (action === 'move') return mode === 'any' || (mode === 'drag' && button !== NO_BUTTON);
  return mode === 'x10' ? action === 'press' : mode !== 'none';
}

/** Returns undefined if the program did not ask for this kind of event. */
export function encodeMouse(event: Mouse, modes: MouseModes): Buffer | undefined {
  if (!isWanted(event, modes.mouse)) return undefined;
  const {action, button, x, y} = event;
  // The oldest mode has no place for modifiers.
  const mods = modes.mouse === 'x10' ? 0 : event.mods;
  const flags =
    (mods & SHIFT ? 4 : 0) + (mods & ALT ? 8 : 0) + (mods & CTRL ? 16 : 0) + (action === 'move' ? MOTION : 0);
  if (modes.sgrMouse)
    return Buffer.from(`\x1b[<${button + flags};${x + 1};${y + 1}${action === 'release' ? 'm' : 'M'}`);
  if (Math.max(x, y) > MAX_OLD_COORDINATE) return undefined;
  const code = flags + (action === 'release' ? NO_BUTTON : button);
  return Buffer.from([0x1b, 0x5b, 0x4d, 32 + code, 33 + x, 33 + y]);
}

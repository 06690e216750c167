/**
 * Across a restart the terminal stays on its alternate screen, with the last picture, so that the shell under it never
 * shows. Between two attachments, the one process that holds that screen must put the terminal back if it gives up.
 */
import {restoreScreen} from '../ui/outer-terminal.js';

let isHeld = false;
process.on('exit', releaseScreen);

export const holdsScreen = (): boolean => isHeld;

export function holdScreen(): void {
  isHeld = true;
}

/** Returns whether the screen was held. If it was, the caller must see that the terminal is put back. */
export function passScreen(): boolean {
  const wasHeld = isHeld;
  isHeld = false;
  return wasHeld;
}

export function releaseScreen(): void {
  if (passScreen()) restoreScreen();
}

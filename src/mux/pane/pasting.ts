/** Tells from an agent's screen whether it takes pasted text, and whether it has taken it. */
import {setTimeout as delay} from 'node:timers/promises';
import {squeezed} from '../../agents/call-wording.js';
import type {Pane} from './pane.js';
import {screenSettles} from './screen-settling.js';

const POLL_MS = 25;
const LONGEST_ECHO_MS = 3000;
const LONGEST_SHOWN = 150;
const ENDING_LENGTH = 20;

/** For an agent that reports nothing, asking for bracketed paste is the one sign that text will not be taken for keys. */
export function takesPaste(pane: Pane): Promise<boolean> {
  return screenSettles(pane, {
    ready: () => pane.output.emulator.modes.bracketedPaste,
    wanted: () => pane.watch !== undefined,
  });
}

/**
 * Call just after a paste, and press Enter only if it resolves to true. Some agents take an Enter on its heels
 * for part of it, so this waits until they have shown it. An agent at a dialog may drop the text, and the Enter
 * would then answer the dialog. With `isUnattended`, a menu that the user left open counts too, though no status shows it.
 */
export async function pasteIsTaken(pane: Pane, {isUnattended = false} = {}): Promise<boolean> {
  const {watch, status} = pane;
  const showsDialog = (): boolean => status.current === 'blocked' || status.current === 'starting';
  const mayBeAtDialog = (): boolean => isUnattended || showsDialog();
  if (!watch || !(watch.run.agent.enterDelayMs || mayBeAtDialog())) return true;
  const {draft} = pane.input;
  const ending = squeezed(draft).slice(-ENDING_LENGTH);
  // A long paste is shown as a placeholder, so any change must do. Otherwise, and at a dialog, an unrelated redraw must not.
  const hasPlaceholder = ending === '' || draft.length > LONGEST_SHOWN || /[\r\n]/.test(draft);
  const takesAnyChange = hasPlaceholder && !mayBeAtDialog();
  const sign = (): string | number => {
    const text = pane.screenText;
    if (takesAnyChange) return text;
    return (
      (ending ? squeezed(text).split(ending).length : 0) +
      (hasPlaceholder ? text.split(/\[paste/i).length : 0)
    );
  };
  const [before, statusBefore, began] = [sign(), status.current, performance.now()];
  const isShown = (): boolean => sign() !== before;
  const wasAnswer = (): boolean => statusBefore === 'blocked' && status.current !== 'blocked';
  while (pane.watch === watch && !isShown() && !wasAnswer() && performance.now() - began < LONGEST_ECHO_MS)
    await delay(POLL_MS);
  await delay(watch.run.agent.enterDelayMs);
  // A dialog that opened meanwhile has changed the screen too. Other changes of status are no sign: Codex goes idle on a paste.
  return !mayBeAtDialog() || (isShown() && (!showsDialog() || status.current === statusBefore));
}

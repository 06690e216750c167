/**
 * Copy mode's keys. They are tmux's, except that `v` and `y` select and copy, as most who use vi keys set them to.
 * tmux has no keys for prompts and output.
 */
interface CopyKeys {
  does: string;
  vi: readonly string[];
  emacs: readonly string[];
}

export const COPY_KEYS = {
  left: {does: 'Left', vi: ['h', 'Left', 'BSpace'], emacs: ['C-b', 'Left']},
  right: {does: 'Right', vi: ['l', 'Right'], emacs: ['C-f', 'Right']},
  up: {does: 'Up', vi: ['k', 'Up'], emacs: ['C-p', 'Up']},
  down: {does: 'Down', vi: ['j', 'Down'], emacs: ['C-n', 'Down']},
  lineStart: {does: 'Start of the line', vi: ['0', 'Home'], emacs: ['C-a', 'Home']},
  indentation: {does: 'First character of the line', vi: ['^'], emacs: ['M-m']},
  lineEnd: {does: 'End of the line', vi: ['$', 'End'], emacs: ['C-e', 'End']},
  nextWord: {does: 'Next word', vi: ['w'], emacs: []},
  wordEnd: {does: 'End of the word', vi: ['e'], emacs: ['M-f']},
  previousWord: {does: 'Previous word', vi: ['b'], emacs: ['M-b']},
  nextBigWord: {does: 'Next word, by blanks', vi: ['W'], emacs: []},
  bigWordEnd: {does: 'End of the word, by blanks', vi: ['E'], emacs: []},
  previousBigWord: {does: 'Previous word, by blanks', vi: ['B'], emacs: []},
  nextParagraph: {does: 'Next paragraph', vi: ['}'], emacs: ['M-}']},
  previousParagraph: {does: 'Previous paragraph', vi: ['{'], emacs: ['M-{']},
  previousPrompt: {does: 'Previous shell prompt', vi: ['['], emacs: ['M-p']},
  nextPrompt: {does: 'Next shell prompt', vi: [']'], emacs: ['M-n']},
  viewTop: {does: 'Top row in view', vi: ['H'], emacs: ['M-R']},
  viewMiddle: {does: 'Middle row in view', vi: ['M'], emacs: ['M-r']},
  viewBottom: {does: 'Bottom row in view', vi: ['L'], emacs: []},
  scrollUp: {does: 'Scroll up a row', vi: ['C-y', 'K', 'C-Up'], emacs: ['C-Up']},
  scrollDown: {does: 'Scroll down a row', vi: ['C-e', 'J', 'C-Down'], emacs: ['C-Down']},
  halfPageUp: {does: 'Half a page up', vi: ['C-u'], emacs: ['M-Up']},
  halfPageDown: {does: 'Half a page down', vi: ['C-d'], emacs: ['M-Down']},
  pageUp: {does: 'Page up', vi: ['C-b', 'PageUp'], emacs: ['M-v', 'PageUp']},
  pageDown: {does: 'Page down', vi: ['C-f', 'PageDown'], emacs: ['C-v', 'Space', 'PageDown']},
  top: {does: 'Start of the history', vi: ['g'], emacs: ['M-<']},
  bottom: {does: 'End of the history', vi: ['G'], emacs: ['M->']},
  searchDown: {does: 'Search down', vi: ['/'], emacs: ['C-s']},
  searchUp: {does: 'Search up', vi: ['?'], emacs: ['C-r']},
  searchAgain: {does: 'Next match', vi: ['n'], emacs: ['n']},
  searchReverse: {does: 'Previous match', vi: ['N'], emacs: ['N']},
  select: {does: 'Start a selection', vi: ['Space', 'v'], emacs: ['C-Space']},
  selectLines: {does: 'Select whole lines', vi: ['V'], emacs: []},
  rectangle: {does: 'Select a rectangle', vi: ['C-v'], emacs: ['R']},
  selectOutput: {does: "Select a command's output", vi: ['O'], emacs: ['M-o']},
  otherEnd: {does: 'Other end of the selection', vi: ['o'], emacs: []},
  copy: {does: 'Copy and leave', vi: ['Enter', 'y', 'C-j'], emacs: ['M-w', 'C-w']},
  copyOutput: {does: "Copy a command's output and leave", vi: ['Y'], emacs: ['M-O']},
  deselect: {does: 'Drop the selection, else leave', vi: ['Escape'], emacs: ['C-g']},
  leave: {does: 'Leave', vi: ['q', 'C-c'], emacs: ['q', 'Escape', 'C-c']},
} as const satisfies Record<string, CopyKeys>;

export type CopyAction = keyof typeof COPY_KEYS;
export type KeyStyle = 'vi' | 'emacs';

function lookUp(style: KeyStyle, key: string): CopyAction | undefined {
  return (Object.keys(COPY_KEYS) as CopyAction[]).find(action =>
    (COPY_KEYS[action] as CopyKeys)[style].includes(key),
  );
}

/** A key that the chosen style leaves free does what it does in the other. */
export function copyAction(style: KeyStyle, key: string): CopyAction | undefined {
  return lookUp(style, key) ?? lookUp(style === 'vi' ? 'emacs' : 'vi', key);
}

export const keyStyleOf = (setting: KeyStyle | 'auto', {VISUAL, EDITOR}: NodeJS.ProcessEnv): KeyStyle =>
  setting === 'auto' ? (/vi[^/]*$/.test(VISUAL || EDITOR || '') ? 'vi' : 'emacs') : setting;

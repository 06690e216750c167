/** The keys of a review. Its help and the manual are made from this. */
export const REVIEW_KEYS = {
  down: {keys: ['Down', 'j', 'C-n'], does: 'Go down a line'},
  up: {keys: ['Up', 'k', 'C-p'], does: 'Go up a line'},
  pageDown: {keys: ['PageDown', 'Space', 'C-f'], does: 'Go down a page'},
  pageUp: {keys: ['PageUp', 'b'], does: 'Go up a page'},
  halfDown: {keys: ['C-d'], does: 'Go down half a page'},
  halfUp: {keys: ['C-u'], does: 'Go up half a page'},
  top: {keys: ['Home', 'g'], does: 'Go to the start'},
  bottom: {keys: ['End', 'G'], does: 'Go to the end'},
  nextHunk: {keys: [']'], does: 'Go to the next hunk'},
  previousHunk: {keys: ['['], does: 'Go to the previous hunk'},
  nextFile: {keys: ['Tab', '}'], does: 'Go to the next file'},
  previousFile: {keys: ['S-Tab', '{'], does: 'Go to the previous file'},
  files: {keys: ['f'], does: 'Choose a file by its name'},
  search: {keys: ['/'], does: 'Search; a capital makes case count'},
  next: {keys: ['n'], does: 'Go to the next match, or with no search the next hunk'},
  previous: {keys: ['N', 'p'], does: 'Go to the previous match or hunk'},
  stepTurn: {keys: ['t'], does: 'Step back through the turns, from the last'},
  previousTurn: {keys: ['Left'], does: 'Show the turn before'},
  nextTurn: {keys: ['Right'], does: 'Show the turn after'},
  turns: {keys: ['T'], does: 'Choose a turn by its prompt'},
  turn: {keys: ['1'], does: 'Show the last turn'},
  conversation: {keys: ['2'], does: 'Show the whole conversation'},
  uncommitted: {keys: ['3'], does: 'Show what is uncommitted'},
  branch: {keys: ['4'], does: 'Show the branch against its base'},
  new: {keys: ['5', 'w'], does: 'Show what is new since you last looked'},
  reload: {keys: ['r'], does: 'Look again'},
  layout: {keys: ['|'], does: 'Switch between one column and side by side'},
  side: {keys: ['h', 'l'], does: 'Side by side, go to the other side'},
  range: {keys: ['v', 'V'], does: 'Start or drop a range of lines'},
  comment: {keys: ['c', 'Enter'], does: 'Comment, reword a comment, or unfold a file'},
  nextComment: {keys: ['C'], does: 'Go to the next comment'},
  drop: {keys: ['d', 'Delete'], does: 'Delete the comment'},
  send: {keys: ['S'], does: 'Send the comments to the agent'},
  revertHunk: {keys: ['x'], does: 'Take back the hunk'},
  revertFile: {keys: ['X'], does: 'Take back the file'},
  undo: {keys: ['u'], does: 'Undo the last restore'},
  edit: {keys: ['e'], does: 'Open the line in $EDITOR'},
  help: {keys: ['?'], does: 'List these keys'},
  leave: {keys: ['q'], does: 'Leave; Esc first drops a range or a search'},
} as const satisfies Record<string, {keys: readonly string[]; does: string}>;

export type ReviewAction = keyof typeof REVIEW_KEYS;

export const actionFor = (key: string): ReviewAction | undefined =>
  (Object.keys(REVIEW_KEYS) as ReviewAction[]).find(action =>
    REVIEW_KEYS[action].keys.some(own => own === key),
  );

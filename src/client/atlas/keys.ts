/** Atlas's keys, view by view. The hints at the foot, the menu and the man page all come from here. */
export interface AtlasKey {
  keys: readonly string[];
  does: string;
  /** Its word among the hints at the foot. */
  hint?: string;
}

export const MOVING_KEYS = {
  up: {keys: ['Up', 'k', 'C-p'], does: 'Move up'},
  down: {keys: ['Down', 'j', 'C-n'], does: 'Move down'},
  pageUp: {keys: ['PageUp', 'C-u'], does: 'Move up a page'},
  pageDown: {keys: ['PageDown', 'C-d'], does: 'Move down a page'},
  first: {keys: ['Home', 'g'], does: 'Go to the top'},
  last: {keys: ['End', 'G'], does: 'Go to the end'},
  menu: {keys: ['?'], does: "List the view's keys, as a right click does"},
  back: {keys: ['Escape', 'C-c', 'C-g'], does: 'Go back'},
  leave: {keys: ['q'], does: 'Return to the panes, and keep your place'},
} as const satisfies Record<string, AtlasKey>;

export const BROWSER_KEYS = {
  open: {keys: ['Enter'], hint: 'open', does: 'Open the canvas, or mirror the conversation'},
  search: {keys: ['/'], hint: 'search', does: 'Search titles, folders and the text of turns'},
  pick: {keys: ['Space'], hint: 'pick', does: 'Pick it for merging'},
  merge: {keys: ['m'], hint: 'merge', does: 'Merge the picked conversations into a canvas'},
  sources: {keys: ['S'], hint: 'sources', does: 'Sources and integrations'},
  resume: {keys: ['p'], hint: 'pane', does: 'Open it in a pane'},
  sort: {keys: ['s'], hint: 'sort', does: 'Sort by time, name, size or agent'},
  mount: {keys: ['M'], hint: 'mount', does: "Mount it at the tail of a canvas's main line"},
  hide: {keys: ['h'], hint: 'hide', does: 'Hide or show an agent'},
  changed: {keys: ['c'], hint: 'changed', does: 'Show only what changed since its mirror was looked at'},
  subthreads: {keys: ['t'], hint: 'sub-threads', does: 'Show or hide sub-threads'},
  refresh: {keys: ['r'], does: 'Refresh'},
  remirror: {keys: ['R'], does: 'Mirror it afresh, and discard your edits'},
  app: {keys: ['o'], does: "Open it in its agent's desktop app, or else copy its id"},
  remove: {keys: ['d', 'Delete'], does: 'Delete the canvas'},
} as const satisfies Record<string, AtlasKey>;

export const SOURCE_KEYS = {
  toggle: {keys: ['Space', 'Enter'], hint: 'switch', does: 'Switch it on or off'},
  add: {keys: ['a'], hint: 'add a folder', does: 'Add a folder of transcripts'},
  install: {keys: ['i'], hint: 'install', does: "Install or update the agent's command that opens Atlas"},
  uninstall: {keys: ['u'], hint: 'uninstall', does: 'Remove that command'},
  remove: {keys: ['d', 'Delete'], does: 'Take the folder off the list'},
} as const satisfies Record<string, AtlasKey>;

export const CANVAS_KEYS = {
  open: {keys: ['Enter'], hint: 'open', does: 'Open the node, or the chosen attachment or link'},
  context: {keys: ['v'], hint: 'context', does: "View the node's context and its size"},
  continue: {keys: ['c'], hint: 'continue', does: 'Continue in an agent, returning on the main line'},
  editPrompt: {keys: ['e'], hint: 'edit', does: 'Edit the prompt, or the note'},
  delete: {keys: ['d', 'Delete'], hint: 'delete', does: 'Delete the node'},
  undo: {keys: ['u'], hint: 'undo', does: 'Undo'},
  experiment: {keys: ['t'], hint: 'experiment', does: 'Try an experiment in an agent, returning as a branch'},
  ask: {keys: ['a'], hint: 'ask', does: 'Ask a follow-up'},
  wire: {keys: ['w'], hint: 'wire', does: 'Wire it into another node, as a drag along the graph does'},
  cut: {keys: ['x'], hint: 'cut', does: 'Cut a wire into it, or drop a reference'},
  editAnswer: {keys: ['E'], does: "Edit the answer, or the file's text"},
  deleteChain: {keys: ['D'], does: 'Delete all nodes of its conversation, and stop following that'},
  redo: {keys: ['U', 'C-r'], does: 'Redo'},
  refer: {keys: ['r'], does: 'Make it, without its upstream, context of another node'},
  note: {keys: ['n'], does: 'Add a note, wired into the node'},
  file: {keys: ['f'], does: 'Add a file, wired into the node'},
  branch: {keys: ['b'], does: 'Start a branch at the node'},
  next: {keys: ['Tab'], does: 'Choose the next attachment or link'},
  previous: {keys: ['S-Tab'], does: 'Choose the previous one'},
  toggle: {keys: ['Space'], does: 'Switch the chosen attachment in or out'},
  visit: {keys: ['o'], does: "Open a link or a path in the system's program"},
  upstream: {keys: ['Left', 'h'], does: 'Go along the wire, upstream'},
  downstream: {keys: ['Right', 'l'], does: 'Go along the wire, downstream'},
  find: {keys: ['/'], does: 'Find a node'},
  rename: {keys: [','], does: 'Rename the canvas'},
} as const satisfies Record<string, AtlasKey>;

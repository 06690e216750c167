/**
 * What a client and the server say to each other. Each side opens with `hello`, whose `protocol`
 * and `version` keep their places in every release, so that a mismatch can always be explained.
 * So do the messages that `restart`, `kill-server` and `report` need, which a server runs for a client of any protocol.
 * Agents' hooks send `report` from the build on disk, which after an upgrade is newer than the server.
 */
import type {Size} from '../base/geometry.js';
import type {CellPixels, Key, Mouse, Palette} from '../base/input.js';
import type {Settings} from '../settings/table.js';
import type {Build} from '../storage/version.js';
import type {Direction} from '../workspace/split-tree.js';
import type {Frame} from './screen-state.js';

export const PROTOCOL = 7;
/**
 * Later protocols only add to this one what a screen needs. So any other client greets with it, and works with a server
 * of any. A server greets such a client with it too.
 */
export const TEXT_PROTOCOL = 2;

/** What a client of another protocol may run. One that missed a restart needs `workspaces` to find its own again. */
export const ANY_PROTOCOL: readonly string[] = ['restart', 'kill-server', 'report', 'workspaces'];

/** A client that comes over ssh. Its `cwd`, `env` and `build` are those of the relay, on the server's machine. */
export interface Remote {
  /** What the client calls the server's machine. */
  host: string;
  timeZone: string;
  /** A screen keeps this when it connects again, so that the link which it has given up can be ended. */
  screenId?: string;
}

export const PREFERENCES = ['prefix', 'prefix2', 'baseIndex', 'keyboardLayout', 'copyMode.keys'] as const;

/** The settings of a screen's own machine that the server must act on. */
export type Preferences = Pick<Settings, (typeof PREFERENCES)[number]>;

export interface Caller {
  /** The installation that the client runs from. */
  build?: Build;
  cwd: string;
  env: Record<string, string>;
  /** The pane of this server that the client runs in. */
  pane?: string;
  /** This is set only if the user named a folder. */
  configDir?: string;
  /** There is someone to answer a question. */
  interactive: boolean;
  /** The client draws a workspace. */
  screen: boolean;
  remote?: Remote;
  /** It is coming back to a workspace, after a restart or a dropped link. */
  reloaded?: boolean;
  /** What it prints goes to a terminal that takes colours. */
  colors?: boolean;
  size?: Size;
  cell?: CellPixels;
  palette?: Palette;
  hasSidebar?: boolean;
}

export interface Choice {
  label: string;
  detail?: string;
  preview?: string[];
}

/** A file that a restore could put back. */
export interface ReviewedFile {
  name: string;
  action: 'create' | 'delete' | 'change';
  remark: string;
  ticked: boolean;
  /** Someone else changed it, so it shows only with the whole tree. */
  foreign: boolean;
  /** It cannot be ticked. */
  stuck: boolean;
  diff: string[];
}

/** What the server may need from a client in the middle of a command. An answer of null is a refusal. */
export interface Requests {
  confirm: {request: {question: string; details?: string[]}; answer: true};
  text: {request: {label: string; initial: string}; answer: string};
  /** `selected` is the place of the choice that starts under the cursor. */
  choose: {
    request: {title: string; choices: Choice[]; previewsScreen?: boolean; selected?: number};
    answer: number;
  };
  'choose-several': {request: {title: string; choices: Choice[]}; answer: number[]};
  /** The answer is the places of those that are ticked. With `isFinal` no other question follows, so it is the consent. */
  review: {
    request: {title: string; files: ReviewedFile[]; warnings?: string[]; isFinal?: boolean};
    answer: number[];
  };
  /** These run in the client, which has the user's terminal. */
  key: {request: {command: string}; answer: string};

  edit: {request: {text: string}; answer: string};
  'edit-file': {request: {path: string; line: number}; answer: true};
  /** The next three are for a remote client. They name no path: the file is the one that the user's command named. */
  'read-file': {request: object; answer: string};
  /** The answer is the file's path. */
  'write-file': {request: {text: string}; answer: string};
  /** The answer is in base64 too. */
  'edit-copy': {request: {base64: string; line: number}; answer: string};
  /** A link or an absolute path, for the system's program. */
  visit: {request: {target: string}; answer: true};
  /** Stop reading the terminal, so that what is typed during a restart waits there for the next client. */
  hold: {request: object; answer: true};
  /** The answer is in base64. */
  stdin: {request: object; answer: string};
}

export type Request = {[Kind in keyof Requests]: {kind: Kind} & Requests[Kind]['request']}[keyof Requests];

export type PopupInput =
  | {type: 'key'; key: Key}
  | {type: 'paste'; base64: string}
  /** The event's place is counted from the corner inside the frame. */
  | {type: 'mouse'; event: Mouse};

export type Input =
  | {type: 'key'; key: Key}
  | {type: 'text'; text: string}
  | {type: 'paste'; base64: string}
  /** The event's place is counted from the pane's corner, and lies outside the pane in a long drag. */
  | {type: 'mouse'; pane: string; event: Mouse; clicks: number}
  /** Drags the border after a pane until the pane has this length. */
  | {type: 'border'; pane: string; direction: Direction; length: number}
  /** For the program in the popup with this id. */
  | {type: 'popup'; id: string; input: PopupInput | {type: 'paste-buffer'}}
  | {type: 'focus'; focused: boolean}
  /** The overview covers the panes, and shows one of any workspace. In a popup, that one takes all input that follows. */
  | {type: 'overview'; isOpen: boolean; preview?: string; isPopup: boolean}
  | {type: 'resize'; size: Size; cell?: CellPixels}
  | {type: 'palette'; palette: Palette};

export type ClientMessage =
  | {type: 'hello'; protocol: number; version: string; caller: Caller}
  /** With `typed`, the server sends each result as it is, in place of its text. */
  | {type: 'command'; id: number; words: string[]; typed?: boolean}
  /** Ends a command that would run until it is told to. */
  | {type: 'cancel'; id: number}
  | {type: 'answer'; id: number; value: unknown; error?: string}
  /** Answers each frame, once it is on the terminal, and each ping. */
  | {type: 'drawn'}
  /** The client shows no workspace of this server, and stays connected. `left` follows the last frame. */
  | {type: 'leave'}
  | {type: 'preferences'; preferences: Preferences}
  /** The client is about to come from another server, and is to keep what it had there. */
  | {type: 'arriving'; hasSidebar: boolean}
  /** The user's editor has the terminal, and text that is not saved yet. */
  | {type: 'editing'; editing: boolean}
  | Input;

export type ScreenMessage =
  /** The server waits for `drawn`, except after one that holds only an echo. */
  | ({type: 'frame'; isEcho?: true} & Frame)
  /** The focused pane has printed this character at its cursor. A frame that holds it follows. */
  | {type: 'text'; text: string}
  | {type: 'ping'}
  | {type: 'left'}
  /** An `attach --host` was typed in a pane that the client shows. */
  | {type: 'attach'; words: string[]}
  | {type: 'settings'; settings: Settings; agents: string[]}
  | {type: 'clipboard'; text: string}
  /** Opens Atlas, on a canvas or on its browser. */
  | {type: 'atlas'; canvas?: string}
  | {type: 'bell'}
  | {type: 'notify'; text: string; host?: string}
  | {type: 'detached'; reason: string};

export interface Greeting {
  type: 'hello';
  protocol: number;
  version: string;
  pid: number;
  /** An older server may lack any of the rest. */
  build?: Build;
  /** The server's home folder and its time, since the client may be on another machine. */
  home?: string;
  time?: number;
}

export type ServerMessage =
  | Greeting
  | {type: 'result'; id: number; value: unknown}
  | {type: 'output'; id: number; text: string}
  /** On the screen, a question that the user has `declined` is no error. */
  | {type: 'done'; id: number; error?: {message: string; exitCode: 1 | 2}; declined?: true}
  | {type: 'request'; id: number; request: Request}
  /** A notice is shown in the bar, or on stderr. */
  | {type: 'notice'; text: string; progress?: boolean}
  /** Once it has begun, the connection's end means that a new server is there. An attached client is told where it is. */
  | {type: 'restart'; state: 'begun'; build: Build; project?: string; name?: string; pane?: string}
  | {type: 'restart'; state: 'abandoned'}
  | ScreenMessage;

/** What a client needs to draw a workspace. */
import type {Point, Rect, Size} from '../base/geometry.js';
import type {Status} from '../base/status.js';
import type {Styled} from '../base/styled-text.js';
import type {CopyStatus} from '../scrollback/copy-mode.js';
import type {Address} from '../workspace/records.js';

export interface TabState {
  name: string;
  icon?: string;
  status: Status;
  unseen: boolean;
  zoomed: boolean;
}

/** The git branch of a pane's folder, and the lines that have changed there. The counts are absent past a limit. */
export interface GitSummary {
  branch: string;
  lines?: {added: number; removed: number};
}

export interface PaneState {
  id: string;
  rect: Rect;
  icon?: string;
  name: string;
  title: string;
  /** Why its prompts wait, and its usage limit. */
  tags?: string[];
  status: Status;
  badge?: {label: string; detail: string};
  /** How full its agent's context is, as it is shown. */
  context?: string;
  git?: GitSummary;
  copy?: CopyStatus;
}

export interface PopupState {
  id: string;
  title: string;
  /** The inside of its frame, on the client's terminal. */
  rect: Rect;
  /** How its program ended, while what that printed stays to be read. */
  ended?: string;
}

export interface ScreenState {
  title: string;
  address: Address;
  /** The area that the panes share, which may be another client's if that one shows the same tab. */
  size: Size;
  tabs: TabState[];
  activeTab: number;
  /** The first tab's number, which is 1 if this is absent. */
  baseIndex?: number;
  /** The panes in view. */
  panes: PaneState[];
  focus: string;
  /** The width of the sidebar, which lies to the left of that area. */
  sidebar: number;
  /** The pane, of any workspace, that the overview shows. Its rectangle gives only its size. */
  preview?: PaneState;
  popup?: PopupState;
  /** How many panes of other workspaces wait for the user, the most urgent first. */
  elsewhere: {status: Status; count: number}[];
  /** The ids of the installed agents, until the workspace has one open. */
  agentsToOffer?: string[];
}

export interface Frame {
  /** The state is sent only when it has changed. */
  state?: ScreenState;
  /** For each pane, the rows that changed. */
  rows: Record<string, Record<number, Styled>>;
  /** The position counts from the corner of the focused pane, or of the one in a popup. */
  cursor: Point & {visible: boolean; shape: number};
}

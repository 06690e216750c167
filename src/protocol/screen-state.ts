/** What a client needs to draw a workspace, and what the listing commands print. */
import type {Point, Rect, Size} from '../base/geometry.js';
import type {Launch} from '../base/handle.js';
import type {Status} from '../base/status.js';
import type {Styled} from '../base/styled-text.js';
import type {CopyStatus} from '../scrollback/copy-mode.js';

export interface TabState {
  name: string;
  icon?: string;
  status: Status;
  unseen: boolean;
  zoomed: boolean;
}

export interface PaneState {
  id: string;
  rect: Rect;
  icon?: string;
  name: string;
  title: string;
  status: Status;
  badge?: {label: string; detail: string};
  copy?: CopyStatus;
}

export interface ScreenState {
  title: string;
  /** The area that the panes share, which is another client's when that one was used last. */
  size: Size;
  tabs: TabState[];
  activeTab: number;
  /** The panes in view. */
  panes: PaneState[];
  focus: string;
  /** The ids of the installed agents, until the workspace has one open. */
  agentsToOffer?: string[];
}

export interface Frame {
  /** Only when it changed. */
  state?: ScreenState;
  /** For each pane, the rows that changed. */
  rows: Record<string, Record<number, Styled>>;
  /** In the focused pane. */
  cursor: Point & {visible: boolean; shape: number};
}

export interface PaneListing {
  id: string;
  tab: string;
  agent: string | null;
  cwd: string;
  pid: number | null;
  status: Status;
  /** What it is blocked on, or why it failed, if it has said. */
  detail: string | null;
  unseen: boolean;
  conversation: string | null;
  launch: Launch;
  tabNumber: number;
  /** It is the focused pane of the active tab. */
  focused: boolean;
  title: string;
  width: number;
  height: number;
}

export interface WorkspaceListing {
  project: string;
  name: string;
  title: string;
  running: boolean;
  clients: number;
  layout: string | null;
  status: Status | null;
  unseen: boolean;
  tabs: {
    name: string;
    icon: string | null;
    active: boolean;
    focus: string;
    status: Status | null;
    unseen: boolean;
    panes: {
      id: string;
      name: string;
      agent: string | null;
      cwd: string;
      status: Status | null;
      unseen: boolean;
    }[];
  }[];
}

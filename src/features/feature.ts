/** What a feature gives the server. Every part is optional, and those of `Extension` are called by the multiplexer. */
import type {Environment} from '../base/environment.js';
import type {Call, Handlers} from '../mux/commands/call.js';
import type {Extension} from '../mux/extension.js';
import type {Pane} from '../mux/pane/pane.js';
import type {Workspace} from '../mux/workspace.js';
import type {Route} from '../protocol/routes.js';

/** What was handed over for a pane or a workspace. A feature finds the fields that it gave, unless the former build lacked it. */
export type HandedOver = Readonly<Record<string, unknown>>;

/** The files that a feature keeps in the data folder, for when something else deletes them. */
export interface FeatureFiles {
  areMissing(): boolean;
  /** Gives up what was deleted. Returns a phrase for what is lost by that, if anything is. */
  dropMissing(): string | undefined;
  saveAgain?(): Promise<void>;
}

export interface Feature extends Extension {
  commands?: Partial<Handlers<Route>>;
  files?: FeatureFiles;

  /** A restart carries these fields beside the pane's or the workspace's own, so their names must be new there. */
  handOverPane?(pane: Pane): HandedOver;
  inheritPane?(pane: Pane, fields: HandedOver): void;
  handOverWorkspace?(workspace: Workspace): HandedOver;
  inheritWorkspace?(workspace: Workspace, fields: HandedOver): void;
  /** Adjusts the environment with which `restart --stop` revives a workspace. */
  revivalEnvironment?(workspace: Workspace, env: Environment): Environment;

  /** Says, as a clause, what a restart would lose. The restart is then refused. */
  unsaved?(): Promise<string | undefined>;
  /** What the feature is doing outside any job, as a clause. A restart waits for it, and so does an exit for a short while. */
  busyWith?(): string | undefined;
  /** Saves a last time, once every workspace has stopped. It throws if something is lost. */
  stop?(): Promise<void>;
}

/** Adds what a feature's own handlers use to each of their calls. */
export function withGiven<Routes extends Route, Given extends object>(
  given: Given,
  handlers: Handlers<Routes, Given>,
): Handlers<Routes> {
  const entries = Object.entries<(call: never) => unknown>(handlers).map(([route, handler]) => [
    route,
    (call: Call) => handler(Object.freeze({...call, ...given}) as never),
  ]);
  return Object.fromEntries(entries) as Handlers<Routes>;
}

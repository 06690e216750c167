/** Every command's result. Its type is that of its format, and the format is the only code that prints it. */
import type {Route} from '../routes.js';
import {ATLAS_FORMATS} from './atlas.js';
import {CHECKPOINT_FORMATS} from './checkpoints.js';
import {CONVERSATION_FORMATS} from './conversations.js';
import type {Format, Printer, View} from './format.js';
import {MUX_FORMATS} from './mux.js';
import {OVERVIEW_FORMATS} from './overview.js';
import {REVIEW_FORMATS} from './review.js';
import {STEERING_FORMATS} from './steering.js';
import {TMUX_FORMATS} from './tmux.js';
import {WORKTREE_FORMATS} from './worktrees.js';

const FORMATS = {
  ...MUX_FORMATS,
  ...OVERVIEW_FORMATS,
  ...STEERING_FORMATS,
  ...CONVERSATION_FORMATS,
  ...CHECKPOINT_FORMATS,
  ...REVIEW_FORMATS,
  ...WORKTREE_FORMATS,
  ...ATLAS_FORMATS,
  ...TMUX_FORMATS,
} satisfies Partial<Record<Route, unknown>>;

type Results = {
  [To in keyof typeof FORMATS]: (typeof FORMATS)[To] extends Format<infer Value> ? Value : never;
};

export type RouteWithResult = keyof Results;

// eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- It is the return type of a handler with no result.
export type Result<To extends Route> = To extends keyof Results ? Results[To] : void;

/** A route with no format prints nothing. */
export function printerFor(route: Route, view: View): Printer<unknown> {
  return (FORMATS as Partial<Record<Route, Format<unknown>>>)[route]?.(view) ?? {print: () => ''};
}

/** What the actions of `atlas` and `canvas` share. */
import type {Call} from '../../../mux/commands/call.js';
import type {Flags} from '../../../protocol/command-table.js';
import type {Route} from '../../../protocol/routes.js';
import type {ConversationServices} from '../../conversations/commands/call.js';
import type {Canvas} from '../canvas.js';
import type {Canvases} from '../canvases.js';
import {compile, type Context} from '../context.js';
import {addOwnNode} from '../edits.js';
import type {OpenCanvas} from '../open-canvas.js';

export interface AtlasServices extends ConversationServices {
  readonly canvases: Canvases;
}

export type AtlasCall<To extends Route = never> = Call<To> & AtlasServices;

/** The canvas that an action's first operand names. */
export interface OnCanvas extends AtlasServices {
  readonly open: OpenCanvas;
  readonly canvas: Canvas;
}

export type CanvasRoute = Exclude<Extract<Route, `canvas ${string}`>, 'canvas list'>;

export type CanvasCall = Call & OnCanvas & {flags: Flags<'canvas'>};

export const contextOf = ({mux, canvas}: CanvasCall, node: string): Context =>
  compile(canvas, node, id => mux.config.agents.get(id)?.name ?? id);

/** Makes an edit, and resolves to its result once it is on disk. */
export async function editing<Value>(
  {open, canvas}: OnCanvas,
  edit: () => Value | Promise<Value>,
): Promise<Value> {
  const value = await edit();
  canvas.usedAt = Date.now();
  await open.changed();
  return value;
}

export const saveNewNode = (
  call: OnCanvas,
  fields: Parameters<typeof addOwnNode>[1],
  place: {after?: string; into?: string},
): Promise<{node: string}> => editing(call, () => ({node: addOwnNode(call.canvas, fields, place).id}));

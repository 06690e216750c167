/** What the actions of `canvas` share. */
import type {Call} from '../../../mux/commands/call.js';
import type {Canvas} from '../canvas.js';
import {compile, type Context} from '../context.js';
import type {OpenCanvas} from '../open-canvas.js';

export type CanvasCall = Call<'canvas'> & {open: OpenCanvas; canvas: Canvas};

/** The operands are those after the canvas. */
export type CanvasAction = (call: CanvasCall, operands: string[]) => Promise<void>;

export const contextOf = ({server, canvas}: CanvasCall, node: string): Context =>
  compile(canvas, node, id => server.config.agents.get(id)?.name ?? id);

export async function saved({open, canvas}: CanvasCall): Promise<void> {
  canvas.usedAt = Date.now();
  await open.changed();
}

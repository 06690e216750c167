/** What the actions of `canvas` share. */
import type {Canvas} from '../../atlas/canvas.js';
import {compile, type Context} from '../../atlas/context.js';
import type {OpenCanvas} from '../atlas/open-canvas.js';
import type {Call} from './call.js';

export type CanvasCall = Call<'canvas'> & {open: OpenCanvas; canvas: Canvas};

/** The operands are those after the canvas. */
export type CanvasAction = (call: CanvasCall, operands: string[]) => Promise<void>;

export const contextOf = ({server, canvas}: CanvasCall, node: string): Context =>
  compile(canvas, node, id => server.config.agents.get(id)?.name ?? id);

export async function saved({open, canvas}: CanvasCall): Promise<void> {
  canvas.usedAt = Date.now();
  await open.changed();
}

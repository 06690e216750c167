/** Why a queued prompt has not been sent. `tag` is for the pane's label, and `says` ends a sentence. */

/** What a prompt that is due may wait for. Each `says` follows "It waits". */
export const OBSTACLES = {
  limit: {tag: 'usage limit', says: 'for the agent\'s usage limit; "limit" has the choices'},
  start: {tag: 'agent not ready', says: 'until the agent has started'},
  answer: {tag: 'answer first', says: 'until you have answered what the pane asks'},
  turn: {tag: 'after this turn', says: "until the agent's turn ends"},
  draft: {tag: 'draft in the way', says: 'until the draft in the pane is sent or cleared (C-u)'},
} as const;

/** Why prompts are held. Each `says` follows "since". */
export const HOLD_CAUSES = {
  user: {tag: '', says: 'you held the queue'},
  revival: {tag: 'from before', says: 'the pane came back from a stop or a crash'},
  error: {tag: 'turn failed', says: 'a turn failed'},
  interrupt: {tag: 'interrupted', says: 'a turn was interrupted'},
  exit: {tag: 'agent ended', says: 'the agent ended or started anew'},
  handoff: {tag: 'handed off', says: 'the work went to another agent'},
  conversation: {tag: 'other conversation', says: 'the pane has gone to another conversation'},
  refusal: {tag: 'check the pane', says: 'the agent did not take a prompt, which may be in its composer'},
} as const;

export type Obstacle = keyof typeof OBSTACLES;
export type HoldCause = keyof typeof HOLD_CAUSES;

export interface Waiting {
  /** It is null if nothing but earlier prompts is in the way. */
  waitsFor: Obstacle | 'release' | 'time' | null;
  /** It is null unless the prompt is held, and for a hold whose cause a crash or an earlier release did not keep. */
  heldBecause: HoldCause | null;
}

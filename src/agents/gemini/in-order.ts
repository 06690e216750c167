/** Reads a conversation's messages in order, for what only a message's neighbours show. */
import type {TurnEvent} from '../parsing/format.js';
import {CUT_SHORT, eventsOf, type Message, partsOf, textIn} from './messages.js';

const SKILL_TOOL = 'activate_skill';

/**
 * For a skill that the user chose, Gemini adds a call to the last reply, makes up a reply with the same call but no id of
 * the model's, and closes that as if it had been cut short. None of it belongs to the turn before.
 */
const choosesSkill = ({type, content, toolCalls}: Message): boolean =>
  type === 'gemini' &&
  !toolCalls &&
  partsOf(content).some(
    ({functionCall: call}) => call?.name === SKILL_TOOL && /^(synth_|$)/.test(call.id ?? ''),
  );

/** A hook can send the model back to work, with its reason as the message and the turn's prompt as what was typed. */
function repeats({content, displayContent}: Message, prompt: string | undefined): boolean {
  const shown = textIn(displayContent);
  return (
    displayContent !== undefined &&
    shown === prompt &&
    !/^\/|@/.test(shown) &&
    !textIn(content).includes(shown)
  );
}

/** Returns a reader that must be given the messages in order. Its `following` gives the next few messages. */
export function messageReader(): (message: Message, following: () => Message[]) => TurnEvent[] {
  let lastPrompt: string | undefined;
  let isAfterSkill = false;
  return (message, following) => {
    const {type, content, toolCalls} = message;
    const wasAfterSkill = isAfterSkill;
    if (type === 'gemini') isAfterSkill = choosesSkill(message);
    if (type === 'gemini' && (isAfterSkill || (wasAfterSkill && textIn(content) === CUT_SHORT))) return [];
    if (repeats(message, lastPrompt)) return [];
    const isChosen = toolCalls?.at(-1)?.name === SKILL_TOOL && following().some(choosesSkill);
    const own = {...message, content: textIn(content), toolCalls: toolCalls?.slice(0, -1)};
    const events = eventsOf(isChosen ? own : message);
    lastPrompt = events.find(event => event.kind === 'prompt')?.text ?? lastPrompt;
    return events;
  };
}

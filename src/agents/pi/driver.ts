import type {Driver} from '../driver.js';
import {type Step, unfinishedIn} from '../tool-calls.js';

interface Row {
  message: {
    role: string;
    toolCallId?: string;
    content: string | {type: string; id?: string; name?: string; arguments?: unknown}[];
  };
}

function stepOf({message: {role, toolCallId, content}}: Row): Step {
  const calls = typeof content === 'string' ? [] : content.filter(({type}) => type === 'toolCall');
  return {
    startsTurn: role === 'user',
    calls: calls.map(call => ({id: call.id, name: call.name, input: call.arguments})),
    results: toolCallId ? [toolCallId] : [],
  };
}

export const driver: Driver = {
  /** By the extension in hooks/. */
  seesEverySwitch: true,
  unfinishedCall: (id, place) => unfinishedIn(id, place, stepOf),
};

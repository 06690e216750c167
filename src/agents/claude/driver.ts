import type {Status} from '../../model/status.js';
import type {Driver} from '../driver.js';
import {ownerByPidFile, ownPidFile} from '../pid-files.js';
import {type Step, unfinishedIn} from '../tool-calls.js';

interface Row {
  type: string;
  isMeta?: boolean;
  message?: {
    content: string | {type: string; id?: string; name?: string; input?: unknown; tool_use_id?: string}[];
  };
}

const STATUSES: Readonly<Record<string, Status>> = {idle: 'idle', busy: 'working', waiting: 'blocked'};

function stepOf({type, isMeta, message}: Row): Step {
  const blocks = typeof message?.content === 'object' ? message.content : [];
  const results = blocks.filter(block => block.type === 'tool_result').map(block => block.tool_use_id);
  const calls = blocks
    .filter(block => block.type === 'tool_use')
    .map(({id, name, input}) => ({id, name, input}));
  return {calls, results, startsTurn: type === 'user' && !isMeta && results.length === 0};
}

export const driver: Driver = {
  seesEverySwitch: true,
  owner: ownerByPidFile,
  unfinishedCall: (id, place) => unfinishedIn(id, place, stepOf),

  async observe(agent) {
    const file = await ownPidFile(agent);
    return {conversation: file?.sessionId, status: STATUSES[file?.status ?? '']};
  },
};

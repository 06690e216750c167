import type {Driver} from '../driver.js';
import {ownerByPidFile, ownPidFile} from '../pid-files.js';
import {type Step, unfinishedIn} from '../tool-calls.js';

interface Row {
  type: string;
  message?: {
    parts: {functionCall?: {id: string; name: string; args: unknown}; functionResponse?: {id: string}}[];
  };
}

function stepOf({type, message}: Row): Step {
  const parts = message?.parts ?? [];
  return {
    startsTurn: type === 'user',
    calls: parts.flatMap(({functionCall: call}) =>
      call ? {id: call.id, name: call.name, input: call.args} : [],
    ),
    results: parts.flatMap(({functionResponse}) => functionResponse?.id ?? []),
  };
}

export const driver: Driver = {
  seesEverySwitch: true,
  observe: async agent => ({conversation: (await ownPidFile(agent))?.sessionId}),
  owner: ownerByPidFile,
  unfinishedCall: (id, place) => unfinishedIn(id, place, stepOf),
};

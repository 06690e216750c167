import {type Command, json, target} from './definition.js';

export const AGENT_COMMANDS = {
  agents: {
    summary: 'List the agents: the version installed, and what works',
    options: {json},
    startsServer: true,
  },
  report: {
    summary: "Tell Reprise a pane's status or conversation",
    details: "For an agent's own hooks. A conversation that is open in another pane is not taken.",
    options: {
      target,
      status: {value: 'STATUS', summary: 'One of idle, working, blocked, done, error'},
      event: {
        value: 'EVENT',
        summary: 'turn-start, or turn-end with the answer on stdin; prints what the agent is to be told',
      },
      conversation: {value: 'ID', summary: 'The conversation that the agent has open'},
    },
    only: 'shell',
  },
} as const satisfies Record<string, Command>;

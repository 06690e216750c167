import {type Command, json, target} from './definition.js';

export const AGENT_COMMANDS = {
  agents: {
    summary: 'List the agents: the version installed, and what works',
    options: {json},
    startsServer: true,
  },
  report: {
    summary: "Tell Reprise a pane's status or conversation",
    details:
      "For an agent's own hooks. A conversation that is open in another pane is not taken. An event returns once its snapshot is taken, and prints what the agent is to be told. turn-end reads the answer on stdin, and turn-pause is for a turn that leaves work in the background. turn-fail sets the status to error, and need not wait for its snapshot. The tool events read {id, name, paths} as JSON. A quota is {window, usedPercent, resetsAt}, with the time in milliseconds since 1970.",
    options: {
      target,
      status: {value: 'STATUS', summary: 'One of idle, working, blocked, done, error'},
      detail: {value: 'TEXT', summary: 'With --status, what it asks, why it failed or how it answered'},
      event: {
        value: 'EVENT',
        summary: 'One of turn-start, turn-end, turn-pause, turn-fail, tool-start, tool-end',
      },
      conversation: {value: 'ID', summary: 'The conversation that the agent has open'},
      facts: {value: 'JSON', summary: 'Any of {prompt, answer, error, contextSize, quotas}'},
    },
    only: 'shell',
  },
} as const satisfies Record<string, Command>;

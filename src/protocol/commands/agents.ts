import {type Command, json, target} from './definition.js';

export const AGENT_COMMANDS = {
  agents: {
    summary: 'List the agents: the version installed, and what works',
    options: {json},
    startsServer: true,
  },
  sleep: {
    summary: "End an idle agent's process, and keep its screen, status and place",
    details:
      'A key, send or a queued prompt wakes it, in the same conversation and setup. The command fails, saying why, if anything could be lost: a draft, a question, a queue, a goal, work in the background, a scheduled wake-up, or a conversation that is not known to resume. The sleep.afterMinutes setting does this by itself.',
    options: {target},
  },
  wake: {
    summary: 'Wake a sleeping agent',
    details: 'It returns once the agent is ready, and fails if the agent is not back in its conversation.',
    options: {target},
  },
  report: {
    summary: "Tell Reprise a pane's status or conversation",
    details:
      "For an agent's own hooks. A conversation that is open in another pane is not taken. An event returns once its snapshot is taken, and prints what the agent is to be told. turn-end reads the answer on stdin, and turn-pause is for a turn that leaves work in the background. turn-fail sets the status to error, and need not wait for its snapshot. The tool events read {id, name, paths} as JSON. A quota is {window, usedPercent, resetsAt}, with the time in milliseconds since 1970. leaves is what a finished turn has left behind: work, wake-up or nothing. The first two keep the agent from sleeping.",
    options: {
      target,
      status: {value: 'STATUS', summary: 'One of idle, working, blocked, done, error'},
      detail: {value: 'TEXT', summary: 'With --status, what it asks, why it failed or how it answered'},
      event: {
        value: 'EVENT',
        summary: 'One of turn-start, turn-end, turn-pause, turn-fail, tool-start, tool-end',
      },
      conversation: {value: 'ID', summary: 'The conversation that the agent has open'},
      facts: {value: 'JSON', summary: 'Any of {prompt, answer, error, contextSize, quotas, leaves}'},
    },
    only: 'shell',
  },
} as const satisfies Record<string, Command>;

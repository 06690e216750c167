import {type Command, json, target} from './definition.js';

export const OVERVIEW_COMMANDS = {
  overview: {
    summary: 'List the agents of every project, those that need you first',
    details:
      'The order is: blocked, then failed, then finished and not yet seen, each with the longest wait first; then the rest. On the screen, Enter goes to the selected pane, and Tab opens it in a popup. There every key goes to the agent, Esc too, until it is at work again or you press the key of the overview. At a usage limit, Tab offers what to do.',
    options: {
      all: {short: 'a', summary: 'Also any other pane that reports a status or has called for you'},
      watch: {summary: 'Print {order, changed, hosts} as one line of JSON at each change'},
      json,
    },
    startsServer: true,
    onlyReads: true,
  },
  sidebar: {summary: 'Show or hide the list of agents beside the panes', only: 'screen'},
  'next-waiting': {
    summary: 'Go to the next pane that waits for you, in any project',
    details: "It follows the overview's order. A pane that you leave waiting comes again after the others.",
    only: 'screen',
  },
  'go-to': {summary: 'Go to a pane of any project', options: {target}, only: 'screen'},
  'last-project': {
    summary: 'Go back to the last project',
    details:
      'This is the workspace that the client showed before, else the one that was shown last. A stopped one comes back.',
    only: 'screen',
  },
  folders: {
    summary: 'List the recent projects, or the folders that PATH could mean',
    options: {json},
    operands: ['[PATH]'],
    complete: 'folder',
    startsServer: true,
    onlyReads: true,
  },
  'go-back': {summary: 'Go back to where you were before go-to or next-waiting', only: 'screen'},
  events: {
    summary: 'Print what happens in every project, one line of JSON each',
    details:
      'It runs until it is ended, or the server is. A reader that falls 5,000 events behind gets a "dropped" event with their count in their place.',
    options: {
      target: {...target, summary: "Only this pane's events, until it closes"},
      since: {
        value: 'TIME',
        summary: "Begin with the server's recent events from TIME on, given as in an event",
      },
      json: {summary: 'Accepted; the output is always JSON'},
    },
    only: 'shell',
    startsServer: true,
    onlyReads: true,
  },
  usage: {
    summary: "Show each conversation's tokens and context, and each agent's quota",
    details: 'Every figure is one that the agent itself has reported. Input includes what was cached.',
    options: {target: {...target, summary: 'Only this pane'}, json},
    startsServer: true,
    onlyReads: true,
  },
  limit: {
    summary: 'Show or choose what follows when an agent has hit its usage limit',
    details:
      'ACTION is continue, to go on at the reset, or stay, not to. "handoff" gives the work to another agent. On the screen, with no ACTION, it offers all three.',
    options: {target, json},
    operands: ['[ACTION]'],
    complete: ['continue', 'stay'],
  },
} as const satisfies Record<string, Command>;

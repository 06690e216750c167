import {type Command, json, yes} from './definition.js';

export const WORKSPACE_COMMANDS = {
  attach: {
    summary: "Open the project's workspace as you left it, or a new one",
    details:
      'This is the default command. Inside a pane it switches the client to that workspace, and never nests.',
    options: {
      detached: {short: 'd', summary: 'Start the workspace and do not attach'},
      layout: {
        value: 'NAME|FILE',
        complete: 'layout',
        summary: "Start from a layout, or add the layout's tabs",
      },
      trust: {summary: "Trust the commands in the project's layout file without asking"},
      target: {short: 't', value: 'TARGET', summary: "A pane's id, a workspace's name or a project's name"},
    },
    startsServer: true,
  },
  detach: {summary: 'Leave the workspace running and return to the shell'},
  workspaces: {
    summary: "List every project's workspaces, stopped ones too",
    options: {json, watch: {summary: 'Print them again at each change'}},
    startsServer: true,
    onlyReads: true,
  },
  revive: {
    summary: 'Bring a stopped workspace back without attaching',
    details: 'In a running one, it tries again the panes that could not start.',
    options: {all: {short: 'a', summary: 'Every stopped workspace of every project'}},
    startsServer: true,
  },
  stop: {summary: "End the workspace's programs, and keep its tabs and output"},
  delete: {
    summary: 'End the workspace and delete its tabs and scrollback',
    details: "Conversations stay in the agents' own stores.",
    options: {yes},
    startsServer: true,
  },
  'rename-workspace': {summary: 'Rename the workspace', operands: ['[NAME]']},
  adopt: {
    summary: 'Take over the workspaces of a project that moved here',
    operands: ['OLD-FOLDER'],
    complete: 'folder',
    startsServer: true,
  },
  layouts: {summary: 'List the layouts that --layout takes', options: {json}, startsServer: true},
  'save-layout': {
    summary: "Save the workspace's tabs as a layout",
    options: {project: {summary: "Write the project's .reprise/layout.json"}, yes},
    operands: ['[NAME]'],
  },
} as const satisfies Record<string, Command>;

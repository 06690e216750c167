import {type Command, json, yes} from './definition.js';

export const HOST_COMMANDS = {
  hosts: {
    summary: 'List the machines of the hosts setting, and whether each is up',
    options: {json},
    startsServer: true,
    onlyReads: true,
  },
  install: {
    summary: 'With --host, install this version of Reprise there',
    details:
      "It sends this installation as a tarball, which the host's npm puts under ~/.local, with its dependencies from the host's registry. A server that runs there goes on as it is, until restart.",
    options: {yes},
    only: 'shell',
  },
  relay: {
    summary: "Join standard input and output to this machine's server",
    details: 'A client on another machine runs this through ssh. It fails unless PROTOCOL is its own.',
    operands: ['PROTOCOL'],
    only: 'shell',
  },
} as const satisfies Record<string, Command>;

import type {Handlers} from '../mux/commands/call.js';
import {PROTOCOL} from '../protocol/messages.js';
import {VERSION} from '../storage/version.js';
import type {ServerParts} from './parts.js';
import {restart} from './restart/command.js';

/** The commands that are about the server's own process. */
export const serverHandlers = (server: ServerParts): Handlers<'status' | 'restart' | 'kill-server'> => ({
  status: ({mux}) => ({
    pid: process.pid,
    version: VERSION,
    protocol: PROTOCOL,
    started: server.startedAt.toISOString(),
    socket: mux.socket,
    dataDir: mux.store.dataDir,
    configDir: mux.config.folder,
    workspaces: mux.running.length,
    panes: mux.panes.length,
    clients: mux.viewers.length,
    problems: [...new Set([...mux.config.problems, ...mux.problems.pending, ...mux.unsaved])],
  }),

  restart: call => restart(server, call),

  'kill-server'({mux, client}) {
    const finishing = mux.jobs.find({onStop: 'finish'});
    if (finishing !== undefined) client.notice(`Waiting, because ${finishing}`);
    for (const {record} of mux.running) mux.store.update(record, {stoppedOnPurpose: true});
    return server.stopAll();
  },
});

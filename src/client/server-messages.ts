/** Acts on what a server sends the screen unasked. A server that is not in view may only call for the user. */
import {quote} from 'shlex';
import {messageOf} from '../base/failure.js';
import type {ScreenMessage} from '../protocol/messages.js';
import {copyToSystem} from './clipboard.js';
import {HostLink} from './hosts/host-link.js';
import type {Servers} from './hosts/servers.js';
import {runOnScreen} from './screen-commands.js';
import type {ScreenContext} from './screen-context.js';
import type {ServerLink} from './server-link.js';
import type {OuterTerminal} from './ui/outer-terminal.js';

/** A host's copy starts the clipboard's program only this soon after the user did something there. */
const COPYING_MS = 10_000;

interface Client extends ScreenContext {
  readonly servers: Servers;
  readonly terminal: OuterTerminal;
  stateChanged(): void;
  settingsChanged(): void;
  detached(reason: string): void;
}

function copy({terminal, screen, servers}: Client, from: ServerLink, text: string): void {
  terminal.copy(text);
  if (from instanceof HostLink) {
    if (performance.now() - from.usedAt > COPYING_MS) return;
    from.usedAt = -Infinity;
  }
  servers.copied = {host: from.host, text};
  copyToSystem(text, screen.settings['copyMode.command'], problem => screen.notices.add(problem));
}

function reasonOn({host, view: {state}}: ServerLink, reason: string): string {
  if (host === null) return reason;
  const command = `"reprise --host ${host} -C ${quote(state?.address.project ?? '.')}"`;
  return `${host}: ${reason.replace('"reprise"', () => command)}`;
}

export function showMessage(client: Client, from: ServerLink, message: ScreenMessage): void {
  const {screen, terminal, servers} = client;
  const report = (error: unknown): void => screen.notices.add(messageOf(error));
  const isShown = from === servers.shown;
  switch (message.type) {
    case 'text':
      if (isShown) screen.showEcho(message.text);
      break;
    case 'frame': {
      const {state} = message;
      if (from instanceof HostLink && !isShown && from !== servers.previewed && !from.isBusy) break;
      if (state && from.host !== null) state.title = `${from.host}:${state.title}`;
      screen.showFrame(from.view, message);
      if (state && isShown) client.stateChanged();
      break;
    }
    case 'settings':
      if (isShown || from === servers.home) client.settingsChanged();
      break;
    case 'clipboard':
      if (isShown || from === servers.previewed) copy(client, from, message.text);
      break;
    case 'atlas':
      if (isShown)
        client.hold(
          import('./atlas/atlas.js').then(({showAtlas}) => showAtlas(client, message.canvas)).catch(report),
        );
      break;
    case 'attach':
      runOnScreen(client, message.words).catch(report);
      break;
    case 'bell':
      if (isShown) terminal.write('\x07');
      break;
    case 'notify':
      // A host that the screen is linked to has said it already.
      if (from.host !== null || message.host === undefined || !servers.isLinkedTo(message.host))
        terminal.notify(message.text);
      break;
    case 'detached':
      if (isShown) client.detached(reasonOn(from, message.reason));
      break;
    default:
  }
}

/** What a server does with the messages of a screen, which may show this server, only preview a pane of it, or be elsewhere. */
import type {Mux} from '../mux/mux.js';
import {sendSettings} from '../mux/view/client-settings.js';
import {type Client, Viewer} from '../mux/view/viewer.js';
import type {Caller, ClientMessage, Input, Preferences} from '../protocol/messages.js';

type FromScreen = Input | (ClientMessage & {type: 'drawn' | 'leave' | 'arriving' | 'preferences'});

export class ScreenPresence {
  /** It has sent `leave`, and has not attached since. */
  isAway = false;
  preferences: Preferences | undefined;

  constructor(
    private readonly mux: Mux,
    private readonly client: Client & {update(changes: Partial<Caller>): void},
  ) {}

  receive(message: FromScreen): void {
    const {client} = this;
    const {viewer} = client;
    if (message.type === 'drawn') viewer?.frames.drawn();
    else if (message.type === 'leave') this.#leave();
    else if (message.type === 'arriving') {
      client.update({hasSidebar: message.hasSidebar});
      if (viewer) viewer.wantsSidebar = message.hasSidebar;
    } else if (message.type === 'preferences') {
      this.preferences = message.preferences;
      viewer?.frames.redraw();
    }
    // A viewer that only previews is not detached when the workspace that it began in stops.
    else if (viewer && !(this.isAway && viewer.workspace.stopped)) viewer.receive(message);
    else if (this.isAway) this.#receiveAway(message);
  }

  /** Call it after each command, which may have attached the client. */
  follow(): void {
    const {viewer, caller} = this.client;
    if (!viewer?.workspace.isViewedBy(viewer)) return;
    this.isAway = false;
    if (caller.reloaded) this.client.update({reloaded: false});
  }

  #leave(): void {
    const {client} = this;
    this.isAway = true;
    client.update(client.viewer?.terminal ?? {});
    client.viewer?.detach('');
    sendSettings(this.mux.config, client);
    client.send({type: 'left'});
  }

  /** What is said of the terminal is kept for the client's return. */
  #receiveAway(input: Input): void {
    const {mux, client} = this;
    const pane = input.type === 'overview' && input.isOpen ? mux.pane(input.preview) : undefined;
    if (input.type === 'resize') client.update({size: input.size, cell: input.cell});
    else if (input.type === 'palette') client.update({palette: input.palette});
    else if (input.type === 'overview' && pane) {
      client.viewer?.detach('');
      new Viewer(client, mux.workspaceWith(pane), input);
    }
  }
}

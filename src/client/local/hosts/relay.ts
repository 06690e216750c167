/**
 * The far end of a connection: joins standard input and output, which are ssh's, to this machine's server. To the
 * server it is a client that was started in the home folder, from the user's own shell.
 */
import type {Socket} from 'node:net';
import {homedir} from 'node:os';
import {Duplex} from 'node:stream';
import {setTimeout as delay} from 'node:timers/promises';
import satisfies from 'semver/functions/satisfies.js';
import type {Environment} from '../../../base/environment.js';
import {Failure, messageOf} from '../../../base/failure.js';
import {stopYoungSpaceGrowing} from '../../../base/heap.js';
import {within} from '../../../base/within.js';
import {askShell} from '../../../platform/ask-shell.js';
import {userShell} from '../../../platform/paths.js';
import {runBriefly} from '../../../platform/run-briefly.js';
import {surveyScript} from '../../../platform/shell-scripts.js';
import {Channel} from '../../../protocol/channel.js';
import type {Finding} from '../../../protocol/finding.js';
import {type ClientMessage, PROTOCOL, type ServerMessage} from '../../../protocol/messages.js';
import {type FromRelay, HEARTBEAT_MS, type IfAbsent, MARK, type ToRelay} from '../../../protocol/relay.js';
import {NODE_RANGE, thisBuild, VERSION} from '../../../storage/version.js';
import {connect, NoServer, PATIENCE_MS, unanswered} from '../connect.js';
import {locate, type Location} from '../location.js';

const LOOK_AGAIN_MS = 500;
/** With this much yet to leave, the server is no longer read, so that it skips frames and holds its results back. */
const BACKLOG_BYTES = 64 * 1024;

type Client = Channel<ToRelay, FromRelay>;

/** sshd gives a command none of what the start-up files set, such as the user's PATH, their keys and their folders. */
async function takeShellEnvironment(): Promise<void> {
  const env = process.env as Environment;
  const file = userShell(env);
  const answer = await askShell({
    file,
    args: ['-l'],
    env,
    cwd: homedir(),
    script: shell => surveyScript(shell, []),
  }).catch(() => undefined);
  Object.assign(process.env, answer?.env);
  for (const name of ['REPRISE_PANE', 'REPRISE_SOCKET']) Reflect.deleteProperty(process.env, name);
}

/** One link. What the client sends while the server is being reached waits here. */
class Carried {
  readonly ended: Promise<void>;
  #server: Channel<ServerMessage, ClientMessage> | undefined;
  readonly #waiting: ClientMessage[] = [];
  #isClosed = false;

  /** `turn` resolves when the link before this one has been reported closed. */
  constructor(
    private readonly client: Client,
    ifAbsent: IfAbsent,
    turn: Promise<void>,
  ) {
    this.ended = turn
      .then(() => this.#carry(ifAbsent))
      .then(() => undefined, messageOf)
      .then(error => client.send({type: 'closed', error}));
  }

  send(message: ClientMessage): void {
    if (this.#server) this.#server.send(message.type === 'hello' ? this.#asOwn(message) : message);
    else this.#waiting.push(message);
  }

  close(): void {
    this.#isClosed = true;
    this.#server?.end();
  }

  #asOwn(hello: ClientMessage & {type: 'hello'}): ClientMessage {
    const own = {build: thisBuild(), cwd: homedir(), env: process.env as Environment};
    return {...hello, caller: {...hello.caller, ...own}};
  }

  /** Resolves to undefined if the client gives up waiting for a server. */
  async #connect(location: Location, ifAbsent: IfAbsent): Promise<Socket | undefined> {
    while (!this.#isClosed) {
      try {
        return await connect(location, {start: ifAbsent === 'start'});
      } catch (error) {
        if (ifAbsent !== 'wait' || !(error instanceof NoServer)) throw error;
        await delay(LOOK_AGAIN_MS);
      }
    }
    return undefined;
  }

  async #carry(ifAbsent: IfAbsent): Promise<void> {
    const {client} = this;
    const location = locate({});
    const socket = await this.#connect(location, ifAbsent);
    if (!socket) return;
    // The system accepts connections for a server that has hung.
    const timer = setTimeout(() => socket.destroy(unanswered(location)), PATIENCE_MS);
    await new Promise<void>(closed => {
      const message = (received: ServerMessage): void => {
        clearTimeout(timer);
        client.send(received, () => client.backlogBytes <= BACKLOG_BYTES && socket.resume());
        if (client.backlogBytes > BACKLOG_BYTES) socket.pause();
      };
      this.#server = new Channel(socket, {message, closed});
      for (const waiting of this.#waiting.splice(0)) this.send(waiting);
      if (this.#isClosed) this.close();
    });
    clearTimeout(timer);
    if (socket.errored instanceof Failure) throw socket.errored;
  }
}

async function diagnose(): Promise<Finding[]> {
  const {node, client} = thisBuild();
  const {stdout, stderr} = await runBriefly(node, [client, 'doctor', '--json'], {
    env: process.env as Environment,
    cwd: homedir(),
  });
  return stdout.startsWith('[')
    ? (JSON.parse(stdout) as Finding[])
    : [{check: 'installation', state: 'failed', detail: stderr, remedy: 'run "reprise install"'}];
}

export async function relay(protocol: string | undefined): Promise<void> {
  const {stdin, stdout} = process;
  if (!satisfies(process.version, NODE_RANGE, {includePrerelease: true}))
    throw new Failure(`Reprise needs Node ${NODE_RANGE}`);
  if (protocol !== String(PROTOCOL)) {
    stdout.write(`\n${MARK} found ${VERSION} ${PROTOCOL}\n`);
    throw new Failure(`this Reprise speaks protocol ${PROTOCOL}`);
  }
  stopYoungSpaceGrowing();
  stdout.write(`\n${MARK} ready\n`);
  const prepared = takeShellEnvironment();
  const stream = new Duplex({
    read: () => undefined,
    write: (data: Buffer, _, done) => void stdout.write(data, () => done()),
  });
  let link: Carried | undefined;
  const client: Client = new Channel(stream, {
    message(message) {
      if (message.type === 'open') link = new Carried(client, message.ifAbsent, link?.ended ?? prepared);
      else if (message.type === 'close') link?.close();
      else if (message.type !== 'doctor') link?.send(message);
      else void prepared.then(diagnose).then(findings => client.send({type: 'findings', findings}));
    },
    closed: () => process.exit(0),
  });
  client.send({type: 'ready'});
  setInterval(() => client.backlogBytes === 0 && client.send({type: 'heartbeat'}), HEARTBEAT_MS);
  stdin.on('data', data => stream.emit('data', data));
  await new Promise(ended => stdin.on('close', ended));
  // The last keys before a detach are still delivered.
  link?.close();
  await within(PATIENCE_MS, link?.ended ?? prepared);
  process.exit(0);
}

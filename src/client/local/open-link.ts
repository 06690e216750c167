/** Opens a link to the server of a data folder on this machine. */
import {setTimeout as delay} from 'node:timers/promises';
import {Failure} from '../../base/failure.js';
import {Channel} from '../../protocol/channel.js';
import {
  type Caller,
  type ClientMessage,
  type Greeting,
  PROTOCOL,
  type ServerMessage,
  TEXT_PROTOCOL,
} from '../../protocol/messages.js';
import {VERSION} from '../../storage/version.js';
import {Link, UNATTENDED} from '../../protocol/link.js';
import {connect, type Connecting, outOfDescriptors, PATIENCE_MS, unanswered} from './connect.js';
import {callerAt, type Location} from './location.js';

/** A server of an earlier protocol has no `restart`. */
const FIRST_TO_RESTART = 2;

/** A server that is on its way out takes no commands, and the next one is started once it has left. */
const RETRY = {times: 100, afterMs: 50};

/** A server may be short of descriptors for only a moment, so it is given this long to greet. */
const SHORTAGE_MS = 2000;

export class OtherProtocol extends Failure {
  /** This is empty if the server is too old to restart, so that no restart is offered. */
  readonly difference: string;
  readonly server: Greeting;

  constructor(server: Greeting) {
    const {version, protocol, pid} = server;
    const difference = `the running server is Reprise ${version} (protocol ${protocol}), and this is ${VERSION} (protocol ${PROTOCOL})`;
    super(
      protocol < FIRST_TO_RESTART
        ? `${difference}; "kill ${pid}; reprise revive --all" saves every workspace and revives it`
        : `${difference}; "reprise restart" loads this one, and keeps every program running`,
    );
    this.server = server;
    this.difference = protocol < FIRST_TO_RESTART ? '' : difference;
  }
}

interface Opening extends Connecting {
  /** The link is for typed results, which a server of the text protocol cannot give. */
  typed?: boolean;
  anyProtocol?: boolean;
  /** It is called once the server is reached, so that a terminal can answer its queries meanwhile. */
  caller?: () => Caller | Promise<Caller>;
}

export async function openLink(
  location: Location,
  {start, waiting, typed = false, anyProtocol = false, caller = () => callerAt(location)}: Opening,
  events = UNATTENDED,
): Promise<Link> {
  const protocol = typed ? PROTOCOL : TEXT_PROTOCOL;
  for (let tries = 0; tries < RETRY.times; tries++) {
    const socket = await connect(location, {start, waiting});
    const link = new Link(wire => new Channel<ServerMessage, ClientMessage>(socket, wire), events);
    link.send({type: 'hello', protocol, version: VERSION, caller: await caller()});
    // The system accepts connections for a server that has hung.
    const timer = setTimeout(() => socket.destroy(unanswered(location)), PATIENCE_MS);
    const earlier = setTimeout(() => {
      const shortage = outOfDescriptors(location);
      if (shortage) socket.destroy(shortage);
    }, SHORTAGE_MS);
    const hello = await link.greeting;
    clearTimeout(timer);
    clearTimeout(earlier);
    if (socket.errored instanceof Failure) throw socket.errored;
    if (hello?.protocol === protocol || (anyProtocol && (hello?.protocol ?? 0) >= FIRST_TO_RESTART))
      return link;
    if (hello) {
      link.close();
      throw new OtherProtocol(hello);
    }
    await delay(RETRY.afterMs);
  }
  // Node closes a connection for which it has no descriptor, just as a server that is stopping does.
  throw outOfDescriptors(location) ?? new Failure('the server is still stopping; try again');
}

/** Resolves to the server's greeting, once one is there. */
export async function greet(location: Location, opening: Opening): Promise<Greeting | undefined> {
  const link = await openLink(location, opening);
  link.close();
  return link.server;
}

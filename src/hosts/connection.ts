/** A connection to the relay on a host. It carries one link to the server there at a time. */
import {Duplex} from 'node:stream';
import {setTimeout as delay} from 'node:timers/promises';
import {Failure} from '../base/failure.js';
import {unlessAborted} from '../base/within.js';
import {Channel} from '../protocol/channel.js';
import type {Finding} from '../protocol/finding.js';
import {Link, type LinkEvents, UNATTENDED, type Wire, type WireEvents} from '../protocol/link.js';
import {type Caller, PROTOCOL} from '../protocol/messages.js';
import {messageOnHost} from '../protocol/on-host.js';
import {type FromRelay, HEARTBEAT_MS, type IfAbsent, type ToRelay} from '../protocol/relay.js';
import {VERSION} from '../storage/version.js';
import {CheckedCommands} from './checks/commands.js';
import {parseFromRelay} from './checks/messages.js';
import {LinkDropped, NotInstalled, OtherServer, Unreachable} from './failures.js';
import {RELAY_SCRIPT} from './scripts.js';
import {Ssh, type SshOptions} from './ssh.js';
import {untilReady} from './survey.js';

/** The link has dropped once this many heartbeats are missed. They are counted, since this process may itself stand still. */
const SILENT_BEATS = 10;
const MB = 1024 * 1024;
/** A watch is read by the server that carries this machine's keys, so it gets less, and is read no faster than this. */
const MAX_BYTES = {message: 64 * MB, watched: 4 * MB, watchedPerBeat: MB};
/** A server that is on its way out does not greet, and the next one is started once it has left. */
const RETRY = {times: 50, afterMs: 100};

export interface Opening {
  ifAbsent: IfAbsent;
  anyProtocol?: boolean;
  caller?: Partial<Caller>;
  screenId?: string;
}

export class HostConnection {
  /** It is set once the connection has ended, for whatever reason. */
  dropped: LinkDropped | undefined;
  /** The time of day at which the host last sent anything. */
  heardAt = Date.now();
  readonly ended: Promise<LinkDropped>;
  #end: (dropped: LinkDropped) => void = () => undefined;
  readonly #channel: Channel<FromRelay, ToRelay>;
  readonly #beating: NodeJS.Timeout;
  /** The links that the relay has yet to report closed. The first is the one that its messages are for. */
  readonly #links: WireEvents[] = [];
  #missedBeats = 0;
  #bytesThisBeat = 0;
  #isPaused = false;
  #isReady = false;
  #found: ((findings: Finding[]) => void) | undefined;

  private constructor(
    readonly host: string,
    private readonly ssh: Ssh,
    role: SshOptions['role'],
  ) {
    this.ended = new Promise(resolve => (this.#end = resolve));
    const {stdin, stdout} = ssh;
    const stream = new Duplex({
      read: () => undefined,
      write: (data, _, done) => void stdin.write(data, () => done()),
    });
    const maxBytes = role === 'watch' ? MAX_BYTES.watched : MAX_BYTES.message;
    this.#channel = new Channel(
      stream,
      {message: message => this.#receive(message), closed: () => this.#drop('it sent a malformed message')},
      {parse: parseFromRelay, maxBytes, skipsNoise: true},
    );
    stdout.on('data', (data: Buffer) => {
      [this.#missedBeats, this.heardAt] = [0, Date.now()];
      if (role === 'watch' && (this.#bytesThisBeat += data.length) > MAX_BYTES.watchedPerBeat) stdout.pause();
      stream.emit('data', data);
    });
    // What ssh printed before it ended is read first.
    stdout.on('end', () => void ssh.ended.then(reason => this.#drop(reason))).resume();
    this.#beating = setInterval(() => this.#beat(), HEARTBEAT_MS);
  }

  /** Throws `Unreachable` or `NotInstalled`, or the signal's reason. */
  static async open(host: string, options: SshOptions, signal?: AbortSignal): Promise<HostConnection> {
    const ssh = new Ssh(host, RELAY_SCRIPT, {...options});
    const ready = untilReady(host, ssh, options);
    await (signal ? unlessAborted(signal, ready) : ready).catch((error: unknown) => {
      if (error instanceof NotInstalled) ssh.release();
      else ssh.stop();
      throw error;
    });
    ssh.connected();
    return new HostConnection(host, ssh, options.role);
  }

  /** Resolves once the host's server has greeted. */
  async link(
    {ifAbsent, anyProtocol, caller, screenId}: Opening,
    events: LinkEvents = UNATTENDED,
  ): Promise<Link> {
    const {host} = this;
    const remote = {host, screenId, timeZone: new Intl.DateTimeFormat().resolvedOptions().timeZone};
    for (let tries = 0; tries < RETRY.times; tries++) {
      if (this.dropped) throw new Unreachable(host, this.dropped.reason);
      const link = new Link(wireEvents => this.#wire(wireEvents, ifAbsent), events);
      link.send({
        type: 'hello',
        protocol: PROTOCOL,
        version: VERSION,
        // Nothing of this machine's environment leaves it. The relay fills these in.
        caller: {interactive: false, screen: false, ...caller, cwd: '', env: {}, remote},
      });
      const hello = await link.greeting;
      if (hello && (anyProtocol || hello.protocol === PROTOCOL)) return link;
      if (hello) {
        link.close();
        throw new OtherServer(host, hello);
      }
      if (link.failure && !(link.failure instanceof LinkDropped)) throw link.failure;
      if (!link.failure) await delay(RETRY.afterMs);
    }
    throw new Failure(`the server on ${host} is still stopping; try again`);
  }

  /** Resolves to what `doctor` finds on the host. */
  diagnose(): Promise<Finding[]> {
    this.#channel.send({type: 'doctor'});
    return new Promise((resolve, reject) => {
      this.#found = resolve;
      void this.ended.then(reject);
    });
  }

  close(): void {
    if (this.dropped) return;
    this.#finish('it was closed');
    this.ssh.release();
  }

  #wire(events: WireEvents, ifAbsent: IfAbsent): Wire {
    const commands = new CheckedCommands(this.host, events);
    let isOpen = true;
    this.#links.push({
      message: message => isOpen && commands.receive(message),
      closed(cause) {
        isOpen = false;
        events.closed(cause);
      },
    });
    this.#channel.send({type: 'open', ifAbsent});
    return {
      send: message => {
        if (!isOpen) return;
        commands.sending(message);
        this.#channel.send(message);
      },
      pause: () => this.#pause(true),
      resume: () => this.#pause(false),
      end: () => {
        if (isOpen) this.#channel.send({type: 'close'});
        isOpen = false;
      },
    };
  }

  #pause(isPaused: boolean): void {
    this.#isPaused = isPaused;
    if (isPaused) this.ssh.stdout.pause();
    else this.ssh.stdout.resume();
  }

  #receive(message: FromRelay): void {
    if (this.dropped || message.type === 'heartbeat') return;
    if (message.type === 'findings') this.#found?.(message.findings);
    else if (message.type === 'closed') {
      const {error} = message;
      const text = error && `on ${this.host}, ${messageOnHost(this.host, error)}`;
      this.#links.shift()?.closed(text ? new Failure(text) : undefined);
    } else if (message.type !== 'ready') this.#links[0]?.message(message);
    // The script takes the death of one relay for a Reprise that cannot talk, and starts the next.
    else if (this.#isReady) this.#drop('its relay ended');
    else this.#isReady = true;
  }

  #beat(): void {
    if (this.#isPaused) return;
    this.#bytesThisBeat = 0;
    this.ssh.stdout.resume();
    if (++this.#missedBeats > SILENT_BEATS) this.#drop('it has gone silent');
  }

  #drop(reason: string): void {
    if (this.dropped) return;
    this.ssh.stop();
    this.#finish(reason);
  }

  #finish(reason: string): void {
    const dropped = (this.dropped = new LinkDropped(this.host, reason));
    clearInterval(this.#beating);
    for (const link of this.#links.splice(0)) link.closed(dropped);
    this.#end(dropped);
  }
}

/** What can go wrong between this machine and a host. */
import {Failure} from '../base/failure.js';
import {type Greeting, PROTOCOL} from '../protocol/messages.js';
import {NODE_RANGE, VERSION} from '../storage/version.js';
import type {Report, Way} from './scripts.js';

/** These are OpenSSH's words for a login that needs the user. */
const REFUSAL = /Permission denied|Host key verification failed|Too many authentication failures/;

export class Unreachable extends Failure {
  /** Trying again without the user would only fill the host's log, and may get this machine banned. */
  readonly needsUser: boolean;

  constructor(
    host: string,
    readonly reason: string,
  ) {
    super(`${host} cannot be reached: ${reason}`);
    this.needsUser = REFUSAL.test(reason);
  }
}

export class LinkDropped extends Failure {
  constructor(
    host: string,
    readonly reason: string,
  ) {
    super(`the link to ${host} dropped (${reason}), so it is not known whether the command ran`);
  }
}

const THIS_ONE = `${VERSION} (protocol ${PROTOCOL})`;

/** The host has no Reprise that this one can talk to. */
export class NotInstalled extends Failure {
  readonly problem: string;
  /** The PATH that has npm and a Node that will do, if one has. */
  readonly way: Way | undefined;

  constructor(host: string, reports: readonly Report[]) {
    const nodes = reports.flatMap(report =>
      report.is === 'node' && report.version ? {...report, version: report.version} : [],
    );
    const recent = nodes.filter(({isRecent}) => isRecent);
    const others = reports.filter(report => report.is === 'found');
    const other = others.find(({protocol}) => protocol !== undefined) ?? others[0];
    const way = recent.find(({hasNpm}) => hasNpm)?.way;
    const problem =
      recent.length === 0
        ? `${host} has ${nodes[0] ? `Node ${nodes[0].version}` : 'no Node'}, and Reprise needs Node ${NODE_RANGE}`
        : other
          ? `${host} has Reprise ${other.version}${other.protocol ? ` (protocol ${other.protocol})` : ''}, which cannot talk to this one, ${THIS_ONE}`
          : `${host} has no Reprise`;
    const installs = `"reprise --host ${host} install" puts this version there`;
    const isNewer = Number(other?.protocol) > PROTOCOL;
    const first = way ? '' : `install ${recent.length > 0 ? 'npm' : 'that'} there, and then `;
    super(`${problem}; ${isNewer ? 'upgrade this one, or ' : ''}${first}${installs}`);
    [this.problem, this.way] = [problem, way];
  }
}

/** The host has this version installed, and still runs a server of another. */
export class OtherServer extends Failure {
  readonly problem: string;

  constructor(host: string, {version, protocol}: Greeting) {
    const problem = `the server on ${host} is Reprise ${version} (protocol ${protocol}), and this is ${THIS_ONE}`;
    super(
      `${problem}; "reprise --host ${host} restart" loads the installed one, and keeps every program running`,
    );
    this.problem = problem;
  }
}

/** Says why a host is down, where its name is said already. */
export const reasonOf = (failure: Error): string =>
  failure instanceof Unreachable || failure instanceof LinkDropped ? failure.reason : failure.message;

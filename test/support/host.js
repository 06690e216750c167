// A second machine, reached by the real ssh and sshd over pipes. It has a home of its own, and cannot see the near one.
import {execFileSync, spawnSync} from 'node:child_process';
import {appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {quote} from 'shlex';
import {socketPath} from '../../dist/storage/paths.js';
import {processTable} from './process-table.js';
import {isAlive, killFamily, Sandbox, SYSTEM_PATH} from './sandbox.js';
import {until} from './until.js';

const SSHD = '/usr/sbin/sshd';
const OWN_MOUNTS =
  process.getuid() === 0
    ? ['unshare', '--mount']
    : ['unshare', '--map-current-user', '--keep-caps', '--mount'];
export const hasSshd =
  existsSync(SSHD) &&
  existsSync('/usr/bin/ssh') &&
  spawnSync(OWN_MOUNTS[0], [...OWN_MOUNTS.slice(1), 'true']).status === 0;

export const PASSWORD = 'open sesame';

function makeKey(path) {
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', path]);
  return readFileSync(`${path}.pub`, 'utf8');
}

function hasHome(pid, home) {
  try {
    return `\0${readFileSync(`/proc/${pid}/environ`)}`.includes(`\0HOME=${home}\0`);
  } catch {
    return false; // It has ended.
  }
}

export class Host {
  #folder;

  /**
   * `near` gets to know it as `name`, and its ssh can reach nothing else. `far` is the host's own sandbox. `login` is
   * `key` or `password`, and `pipe` is a command that carries each direction of the link.
   */
  constructor(
    t,
    near,
    {
      name = 'box',
      far = new Sandbox(t),
      shell = '/bin/bash',
      login = 'key',
      isKnown = true,
      pipe = 'cat',
      options = [],
    } = {},
  ) {
    Object.assign(this, {name, far});
    const folder = (this.#folder = join(far.root, 'ssh'));
    const [config, at] = [join(near.root, 'ssh-config'), file => join(folder, file)];
    const [key, knownHosts] = ['key', 'known'].map(kind => join(near.root, `${name}-${kind}`));
    mkdirSync(folder);
    writeFileSync(at('authorized'), makeKey(key));
    const hostKey = makeKey(at('key'));
    writeFileSync(knownHosts, isKnown ? `${name} ${hostKey}` : '');
    const hash =
      login === 'password'
        ? execFileSync('perl', ['-e', 'print crypt($ARGV[0], q($6$salt$))', PASSWORD])
        : '*';
    writeFileSync(
      at('passwd'),
      `far:${hash}:${process.getuid()}:${process.getgid()}::${far.home}:${shell}\nsshd:*:65533:65533::/run/sshd:/bin/false\n`,
    );
    writeFileSync(at('banner'), '');
    writeFileSync(
      at('config'),
      [
        `HostKey ${at('key')}`,
        `AuthorizedKeysFile ${login === 'key' ? at('authorized') : 'none'}`,
        `PasswordAuthentication ${login === 'password' ? 'yes' : 'no'}`,
        `Banner ${at('banner')}`,
        `SetEnv PATH=${SYSTEM_PATH} LANG=C.UTF-8 REPRISE_SSH_COMMAND=false`,
        ...['StrictModes', 'UsePAM', 'KbdInteractiveAuthentication', 'PrintLastLog'].map(
          option => `${option} no`,
        ),
        'PermitRootLogin yes',
      ].join('\n'),
    );
    const inside = [
      `mount --bind ${at('passwd')} /etc/passwd`,
      `mount -t tmpfs none ${near.root}`,
      'mount -t tmpfs -o mode=755 none /run',
      'mkdir -m 755 /run/sshd',
      `exec env -i ${SSHD} -i -f ${at('config')} -E ${at('log')}`,
    ].join(' && ');
    const carrying = way => `sh -c ${quote(`echo $$ >> ${at(way)}; exec ${pipe}`)}`;
    writeFileSync(
      at('proxy'),
      [
        `echo >> ${at('tries')}`,
        `[ -e ${at('refusing')} ] && echo 'connect to host ${name}: Connection refused' >&2 && exit 1`,
        `[ -e ${at('unanswering')} ] && { cat > /dev/null; exit 1; }`,
        'cd /',
        `${carrying('up')} | ${OWN_MOUNTS.join(' ')} sh -c ${quote(inside)} | ${carrying('down')}`,
      ].join('\n'),
    );
    const own = [
      `Host ${name}`,
      ...options,
      'User far',
      `ProxyCommand sh ${at('proxy')}`,
      `IdentityFile ${key}`,
      `UserKnownHostsFile ${knownHosts}`,
    ];
    const others = [
      'Host *',
      'ProxyCommand false',
      `IdentityFile ${join(near.root, 'none')}`,
      'IdentitiesOnly yes',
      'IdentityAgent none',
      'UserKnownHostsFile /dev/null',
      'GlobalKnownHostsFile /dev/null',
      // The default costs a tenth of a second of each login.
      'KexAlgorithms curve25519-sha256',
    ];
    const earlier = existsSync(config) ? readFileSync(config, 'utf8') : others.join('\n');
    writeFileSync(config, `${own.join('\n')}\n${earlier}`);
    near.env.REPRISE_SSH_COMMAND = `ssh -F ${config}`;
    far.env.REPRISE_SSH_COMMAND = 'false';
    t.teardown(async () => {
      await this.goDown();
      // A relay that is still reaching for the server would start another.
      await killFamily(
        ...processTable()
          .filter(({pid, args}) => / relay \d+$/.test(args) && hasHome(pid, far.home))
          .map(({pid}) => pid),
      );
    });
  }

  /** How many times ssh has been aimed at it. */
  get tries() {
    return this.#lines('tries').length;
  }

  /** How many links its server has, as Linux lists them. */
  get linked() {
    const rows = readFileSync(`/proc/${this.far.serverPid}/net/unix`, 'utf8').split('\n');
    return rows.filter(row => row.endsWith(socketPath(this.far.dataDir))).length - 1;
  }

  set banner(text) {
    writeFileSync(join(this.#folder, 'banner'), text);
  }

  /** Adds a line to a start-up file of its shell. */
  startUp(file, line) {
    appendFileSync(join(this.far.home, file), `${line}\n`);
  }

  /** Ends every link, as a reset does. */
  async cut() {
    const pids = this.#signal('SIGKILL', ['up', 'down']);
    await until(() => !pids.some(isAlive));
  }

  /** Cuts every link. New ones are refused, or with `silently` never answered. */
  async goDown({silently = false} = {}) {
    this.refuse({silently});
    await this.cut();
  }

  refuse({silently = false} = {}) {
    if (existsSync(this.#folder))
      writeFileSync(join(this.#folder, silently ? 'unanswering' : 'refusing'), '');
  }

  comeUp() {
    for (const name of ['refusing', 'unanswering']) rmSync(join(this.#folder, name), {force: true});
  }

  /** The links that there are keep what they are given, and pass none of it on. `down` is from the host. */
  stall(...ways) {
    this.#signal('SIGSTOP', ways.length > 0 ? ways : ['up', 'down']);
  }

  flow() {
    this.#signal('SIGCONT', ['up', 'down']);
  }

  #lines(name) {
    const path = join(this.#folder, name);
    return existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : [];
  }

  /** A number that has passed to another process is told by that one's parent, which is not this host's proxy. */
  #signal(signal, ways) {
    return ways
      .flatMap(way => this.#lines(way).map(Number))
      .filter(pid => {
        try {
          const [, parent] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
          return (
            readFileSync(`/proc/${parent}/cmdline`, 'utf8').includes(this.#folder) &&
            process.kill(pid, signal)
          );
        } catch {
          return false; // It has ended.
        }
      });
  }
}

/** A near machine, and a host named `box`. */
export function twoMachines(t, options) {
  const near = new Sandbox(t);
  const host = new Host(t, near, options);
  return {near, host, far: host.far};
}

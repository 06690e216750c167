// `own-pids.js PROGRAM ARGS` runs a program in a pid namespace of its own, where a stray signal can reach nothing
// else on the machine, and where all that it starts ends with it. If none can be made, it runs the program as it is.
// With `--no-network` first, the program also gets a network namespace with no interface up.
import {spawn, spawnSync} from 'node:child_process';
import {constants} from 'node:os';

const isOffline = process.argv[2] === '--no-network';
const command = process.argv.slice(isOffline ? 3 : 2);
const NAMESPACE = ['--pid', '--fork', '--mount-proc', '--kill-child'];

/**
 * Process 1, which reaps orphans while it waits. It gets only the signals that it traps, and the kernel kills the
 * rest of the namespace when it exits. A process group reaches across namespaces, so without `setsid` a signal to
 * pid 0 would hit the caller. A shell gives a background command no stdin unless it comes by another descriptor.
 */
const INIT = `
trap 'exit 129' HUP; trap 'exit 130' INT; trap 'exit 131' QUIT; trap 'exit 143' TERM
exec 3<&0
setsid "$@" <&3 3<&- &
wait $!`;

// The second needs no privilege. It keeps the user's own uid, since root would be let past every file's mode.
const USERS = [[], ['--map-current-user']];
// Where only the network namespace is refused, the pid namespace is still worth having.
const prefix = [...(isOffline ? USERS.map(user => [...user, '--net']) : []), ...USERS]
  .map(flags => ['unshare', ...flags, ...NAMESPACE, 'sh', '-c', INIT, 'own-pids'])
  .find(([file, ...args]) => spawnSync(file, [...args, 'true']).status === 0);
if (!prefix)
  console.error(
    'No pid namespace can be made here, so the tests that could signal other processes are skipped. ' +
      'One needs Linux and unshare, as root or with user namespaces.',
  );

const [file, ...args] = [...(prefix ?? []), ...command];
const statusOf = signal => 128 + constants.signals[signal];
let received;
for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM'])
  process.on(signal, () => {
    received = signal;
    // unshare passes no signal on, but its death kills process 1.
    child.kill(prefix ? 'SIGKILL' : signal);
  });
// Node 20 parses all of its root certificates as it starts if this is set, and there is nobody to check them against.
const env = {...process.env, ...(isOffline && {NODE_EXTRA_CA_CERTS: undefined})};
const child = spawn(file, args, {env, stdio: 'inherit'})
  .on('error', ({message}) => {
    console.error(message);
    process.exit(127);
  })
  .on('exit', (status, signal) => process.exit(received ? statusOf(received) : (status ?? statusOf(signal))));

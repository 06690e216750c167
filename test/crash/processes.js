// Kills a server in the middle of a command, and checks which processes are left.
import {spawnSync} from 'node:child_process';
import {familiesOf, isAlive, killFamily, serversOf} from '../support/sandbox.js';
import {until} from '../support/until.js';

const describe = pids => spawnSync('ps', ['-ww', '-o', 'pid,args', '-p', pids.join()]).stdout;

/** A command that runs while the test waits for the moment to kill. */
export class Operation {
  #result;

  /** `ending` is what `Sandbox.exec` returns. */
  constructor(ending) {
    void ending.then(result => (this.#result = result));
  }

  /** Throws if the command ends first, since a kill would then prove nothing. */
  async reaches(condition) {
    await until(() => this.#result ?? condition(), condition.toString.bind(condition));
    if (this.#result) throw new Error(`The command ended before the kill: ${JSON.stringify(this.#result)}`);
  }

  ended() {
    return until(
      () => this.#result,
      () => 'the command to end after the kill',
    );
  }
}

/** Kills these processes and no others. Resolves to all that they had started. */
export async function killAlone(...pids) {
  // Stopped, they can neither start anything that the list would miss nor react to each other's death.
  for (const pid of pids) process.kill(pid, 'SIGSTOP');
  const started = familiesOf(...pids).filter(pid => !pids.includes(pid));
  for (const pid of pids) process.kill(pid, 'SIGKILL');
  await until(() => !pids.some(isAlive));
  return started;
}

/** Waits for processes to end by themselves. Any that does not fails the test, and is killed. */
export async function allEnd(pids) {
  try {
    await until(
      () => familiesOf(...pids).length === 0,
      () => `the end of what a killed server left:\n${describe(familiesOf(...pids))}`,
    );
  } catch (error) {
    await killFamily(...familiesOf(...pids));
    throw error;
  }
}

/** Runs the first command after a kill, which must leave one server that answers. Resolves to its notices. */
export async function comeBack(t, box) {
  const {status, stderr} = await box.attempt('-d');
  t.is(status, 0, stderr);
  await until(
    () => serversOf(box.dataDir).length === 1,
    () => `one server:\n${describe(serversOf(box.dataDir))}`,
  );
  const {pid} = await box.json('status');
  t.is(box.serverPid, pid, 'the server that answers holds the lock');
  t.true(serversOf(box.dataDir).includes(pid));
  return stderr;
}

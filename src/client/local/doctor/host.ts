/** `doctor --host`: the way to a host, and then what `doctor` finds there. */
import {HostConnection} from '../../../hosts/connection.js';
import {NotInstalled, Unreachable} from '../../../hosts/failures.js';
import {failed, ok, type Verdict, warning} from '../../../protocol/finding.js';
import {PROTOCOL} from '../../../protocol/messages.js';
import {messageOnHost} from '../../../protocol/on-host.js';
import {inForeground} from '../hosts/foreground.js';
import {Report} from './report.js';

/** The terminal is this machine's, which `doctor` with no host checks. */
const NOT_OF_HOST = ['terminal'];

async function background(host: string): Promise<Verdict> {
  try {
    (await HostConnection.open(host, {env: process.env, role: 'watch'})).close();
    return ok('logs in without asking');
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    return warning(
      `the overview cannot watch it, and a dropped link waits for you: ${error.reason}`,
      'use a key that is in your ssh agent, or ControlPersist',
    );
  }
}

export async function doctorOfHost(host: string, {isJson}: {isJson: boolean}): Promise<void> {
  const report = new Report(isJson);
  const {run} = report;
  const reached = await HostConnection.open(host, inForeground('command')).catch(
    (error: unknown) => error as Error,
  );
  const isLoggedIn = reached instanceof HostConnection || reached instanceof NotInstalled;
  await run('ssh', () =>
    isLoggedIn ? ok(`logs in to ${host}`) : failed(reached.message, `see that "ssh ${host}" logs in`),
  );
  if (reached instanceof NotInstalled) await run('versions', () => Promise.reject(reached));
  if (reached instanceof HostConnection) {
    await run('versions', () => ok(`both speak protocol ${PROTOCOL}`));
    await run('background', () => background(host));
    await run('relay', async () => {
      for (const {check, remedy, ...finding} of await reached.diagnose())
        if (!NOT_OF_HOST.includes(check))
          await run(check, () => ({...finding, remedy: remedy && messageOnHost(host, remedy)}));
      return undefined;
    });
    reached.close();
  }
  report.end();
}

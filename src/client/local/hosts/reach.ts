/** Reaches a host from a shell, where ssh may ask, and offers to mend what stands in the way. */
import {HostConnection, type Opening} from '../../../hosts/connection.js';
import {NotInstalled, OtherServer} from '../../../hosts/failures.js';
import type {SshOptions} from '../../../hosts/ssh.js';
import {type Link, type LinkEvents, Restarted} from '../../../protocol/link.js';
import {canAsk, confirm} from '../../shell-io.js';
import {install, INSTALL_QUESTION} from './install.js';
import {inForeground} from './foreground.js';

export async function reach(host: string, role: SshOptions['role']): Promise<HostConnection> {
  const open = (): Promise<HostConnection> => HostConnection.open(host, inForeground(role));
  try {
    return await open();
  } catch (error) {
    if (!(error instanceof NotInstalled) || !error.way || !canAsk()) throw error;
    if (!(await confirm(`reprise: ${error.problem}. ${INSTALL_QUESTION}`))) throw error;
    await install(host, error.way);
    return open();
  }
}

/** Resolves once the new server answers. */
export async function awaitRestart(connection: HostConnection, restarting: Promise<unknown>): Promise<void> {
  await restarting.catch((error: unknown) => {
    if (!(error instanceof Restarted)) throw error;
  });
  (await connection.link({ifAbsent: 'fail'})).close();
}

/** On a terminal, a server of another protocol is restarted if the user agrees. */
export async function linkOfferingRestart(
  connection: HostConnection,
  opening: Opening,
  events?: LinkEvents,
): Promise<Link> {
  try {
    return await connection.link(opening, events);
  } catch (error) {
    if (!(error instanceof OtherServer) || !canAsk()) throw error;
    if (!(await confirm(`reprise: ${error.problem}. Restart it, with every program still running?`)))
      throw error;
    const link = await connection.link({ifAbsent: 'fail', anyProtocol: true});
    await awaitRestart(
      connection,
      link.run(['restart'], () => undefined),
    );
    return connection.link(opening, events);
  }
}

/** A host that cannot be reached, or whose server must restart, says so before the terminal is taken over. */
export async function reachServer(host: string): Promise<HostConnection> {
  const connection = await reach(host, 'screen');
  try {
    (await linkOfferingRestart(connection, {ifAbsent: 'start'})).close();
    return connection;
  } catch (error) {
    connection.close();
    throw error;
  }
}

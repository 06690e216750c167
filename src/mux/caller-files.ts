/** A file that a command reads or writes for the user is on the machine where that was typed, unless it is named as `HOST:PATH`. */
import {Cancelled} from '../base/failure.js';
import type {Client} from './view/viewer.js';

/** Returns the path on this machine, or undefined if the file is on the client's. */
export function pathHere({caller: {remote}}: Pick<Client, 'caller'>, given: string): string | undefined {
  if (!remote) return given;
  return given.startsWith(`${remote.host}:`) ? given.slice(remote.host.length + 1) : undefined;
}

export async function readFromClient(client: Client): Promise<string> {
  const text = await client.request('read-file', {});
  if (text === null) throw new Cancelled();
  return text;
}

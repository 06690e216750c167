/** How a host, and a pane on one, are named. */

/** Stands for the machine on which the command is typed. */
export const THIS_MACHINE = '.';

/** ssh puts the name into the shell text of a `ProxyCommand`, and would take one that starts with a dash for an option. */
export const isHostName = (name: string): boolean =>
  /^[\p{L}\p{N}_[][\p{L}\p{N}_.@:/+[\]%-]{0,254}$/u.test(name);

export const notHostName = (name: string): string =>
  `"${name}" is not a host; name one as ssh does, such as box or me@box.example.com`;

/** With a null host, the pane is this machine's. */
export const paneOn = (host: string | null, id: string): string => (host === null ? id : `${host}:${id}`);

/** Reads `box:%3`. Any other target has no host. */
export function splitTarget(target: string): {host: string | undefined; id: string} {
  const [, host, id = target] = /^(.+):(%\d+)$/s.exec(target) ?? [];
  return {host, id};
}

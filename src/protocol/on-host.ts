/** What changes in a command, and in what it prints, when it runs on a host. */
import {paneOn, THIS_MACHINE} from '../base/host-name.js';
import {parseTime} from '../base/typed-time.js';
import type {GlobalFlags} from './command-table.js';
import type {Invocation} from './parse-command.js';

/** These are about the machine on which the command is typed. */
const LOCAL_FLAGS = ['host', 'data-dir', 'config-dir'];
const TIME_FLAGS = ['at', 'since'];

/** Returns undefined for a command that is for this machine. */
export const hostOf = ({host}: GlobalFlags): string | undefined => (host === THIS_MACHINE ? undefined : host);

/** The words for the host's server. A time is given in full, since that may be in another zone. */
export function wordsForHost({name, flags, operands, rest}: Invocation): string[] {
  const options = Object.entries(flags as Record<string, string | true>).flatMap(([flag, value]) => {
    if (LOCAL_FLAGS.includes(flag)) return [];
    if (value === true) return `--${flag}`;
    const time =
      TIME_FLAGS.includes(flag) && /:|[ap]m/i.test(value) ? parseTime(value, Date.now()) : undefined;
    return `--${flag}=${time === undefined ? value : new Date(time).toISOString()}`;
  });
  return [name, ...options, '--', ...operands, ...rest];
}

/** Names the host in the panes and the commands that one of Reprise's own messages speaks of. */
export const messageOnHost = (host: string, message: string): string =>
  message
    .replace(/(?<=\b[Pp]anes? |-t |id: |%\d+, )%\d+\b/g, id => paneOn(host, id))
    .replace(/"reprise(?=[ "])(?! --host)/g, () => `"reprise --host ${host}`);

const ID_FIELDS = ['id', 'pane', 'panes', 'focus', 'order'];
const MESSAGE_FIELDS = ['said', 'lines'];

/** Gives a result's panes their host. Only fields that hold ids are read, so that what a user wrote stays as it is. */
export function resultOnHost(host: string, value: unknown, field = ''): unknown {
  if (value === null) return field === 'host' ? host : null;
  if (Array.isArray(value)) return value.map(item => resultOnHost(host, item, field));
  if (typeof value === 'object')
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => [name, resultOnHost(host, item, name)]),
    );
  if (typeof value !== 'string') return value;
  if (MESSAGE_FIELDS.includes(field)) return messageOnHost(host, value);
  return ID_FIELDS.includes(field) && /^%\d+$/.test(value) ? paneOn(host, value) : value;
}

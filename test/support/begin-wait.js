// A `reprise wait` that is known to be waiting. One that had yet to start would meet the outcome of an event, and a
// test of how it takes the event itself could not fail.
import {existsSync, mkdtempSync} from 'node:fs';
import {join} from 'node:path';
import {until} from './until.js';

/** Nothing lists the waits of a server, so the program is made to leave a file once its command is in the socket. */
const markingSent = file => `
  const {Socket} = require('node:net');
  const {write} = Socket.prototype;
  Socket.prototype.write = function (data, ...rest) {
    const result = write.call(this, data, ...rest);
    if (String(data).includes('"wait"')) require('node:fs').writeFileSync(${JSON.stringify(file)}, '');
    return result;
  };`;

/** Resolves to `{hasEnded, outcome}` once the server has taken the command. `outcome` is that of `box.attempt`. */
export async function beginWait(box, ...args) {
  const folder = mkdtempSync(join(box.root, 'wait-'));
  const sent = join(folder, 'sent');
  const preload = box.write(join(folder, 'preload.cjs'), markingSent(sent));
  const env = {NODE_OPTIONS: `--require ${JSON.stringify(preload)}`};
  const wait = {
    hasEnded: false,
    outcome: box.attempt('wait', ...args, {env}).finally(() => (wait.hasEnded = true)),
  };
  await until(() => existsSync(sent) || wait.hasEnded);
  if (!existsSync(sent)) throw new Error(`wait never began: ${JSON.stringify(await wait.outcome)}`);
  // The server reads what is already in one socket before it has greeted and answered another.
  await box.ask('status');
  return wait;
}

// `mangling-relay.js HOW` stands between a real relay and ssh, and changes the messages on their way.
import {appendFileSync, existsSync, readFileSync, rmSync} from 'node:fs';
import {homedir} from 'node:os';
import {createInterface} from 'node:readline';
import fc from 'fast-check';
import {until} from '../support/until.js';
import {changed, changes, ESCAPES} from './hostile.js';

/** Their values are checked, or given back to the server, so a change would only end the command. */
const STRUCTURAL =
  /^(type|kind|id|focus|panes?|order|status|scope|action|how|source|state|plan|way|base64|time|since|updated|\w+At|canvas|nodes?|tail|from|to|project|address|folder)$/;

function poisoned(value, key = '') {
  if (key === 'address' || (typeof value === 'string' && STRUCTURAL.test(key))) return value;
  if (typeof value === 'string') return value.replace(/$/gm, ESCAPES.join(''));
  if (Array.isArray(value)) return value.map(item => poisoned(item, key));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, poisoned(item, name)]));
}

const planned = fc.sample(changes, {seed: Number(process.env.SEED ?? 20), numRuns: 2000});
let count = 0;
const HOWS = {
  poison: poisoned,
  fuzz(message) {
    // A command with no result, such as the attach itself, has nothing to change.
    if (message.value === undefined) return message;
    appendFileSync(`${homedir()}/results`, '.');
    return {...message, ...changed({value: message.value}, planned[count++ % planned.length].slice(0, 1))};
  },
  /** Keeps back the end of each command, until ~/release exists. */
  linger(message) {
    if (message.type !== 'done') return message;
    void until(() => existsSync(`${homedir()}/release`)).then(() => console.log(JSON.stringify(message)));
    return {type: 'heartbeat'};
  },
  /** Adds the lines of ~/inject, at the next message. */
  inject(message) {
    const path = `${homedir()}/inject`;
    if (!existsSync(path) || message.type === 'ready' || message.type === 'hello') return message;
    process.stdout.write(readFileSync(path));
    rmSync(path);
    return message;
  },
};

createInterface({input: process.stdin}).on('line', line => {
  const isMessage = line.startsWith('{');
  process.stdout.write(`${isMessage ? JSON.stringify(HOWS[process.argv[2]](JSON.parse(line))) : line}\n`);
});

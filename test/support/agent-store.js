import {mkdirSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {loadDriver} from '../../dist/agents/driver.js';
import {loadAgents} from '../../dist/agents/registry.js';
import {agentStoreOf} from '../../dist/agents/store.js';
import {fitVersion} from '../../dist/agents/versions.js';
import {scratchFolder} from './scratch-folder.js';

/** An empty home for the newest version of a packaged agent. `write` takes a path from it, and a line for each row. */
export async function emptyStore(t, id) {
  const HOME = scratchFolder(t);
  const agent = fitVersion(loadAgents().get(id), {version: '999.0.0', flags: []});
  const write = (path, ...rows) => {
    mkdirSync(dirname(join(HOME, path)), {recursive: true});
    const lines = rows.map(row => `${typeof row === 'string' ? row : JSON.stringify(row)}\n`);
    writeFileSync(join(HOME, path), lines.join(''));
    return join(HOME, path);
  };
  return {write, agentStore: agentStoreOf(agent, {cwd: '/shop'}, {HOME}), driver: await loadDriver(agent)};
}

// Measures one-shot commands and a hook beside a Node that does nothing. Their runs take turns.
import {fileURLToPath} from 'node:url';
import {socketPath} from '../../dist/storage/paths.js';
import {quantile, report, timed} from './measuring.js';

const ROUNDS = 31;
const HOOK = fileURLToPath(new URL('../../dist/hook.js', import.meta.url));

export default async function (box) {
  await box.run('-d');
  const [{id}] = await box.json('list');
  const inPane = {env: {REPRISE_SOCKET: socketPath(box.dataDir), REPRISE_PANE: id}, input: '{}'};
  const ways = {
    'node -e 0': [['node', '-e', '0']],
    'reprise --help': [['reprise', '--help']],
    'reprise list --json': [['reprise', 'list', '--json']],
    'reprise send': [['reprise', 'send', 'x']],
    'reprise capture': [['reprise', 'capture']],
    "An agent's hook": [['node', HOOK, 'idle'], inPane],
  };
  const times = Object.values(ways).map(() => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, way] of Object.values(ways).entries()) times[index].push(await timed(box, ...way));
  const medians = times.map(each => quantile(each, 0.5));
  for (const [index, name] of Object.keys(ways).entries())
    report(name, `${Math.round(medians[index])} ms (${(medians[index] / medians[0]).toFixed(2)}x)`);
}

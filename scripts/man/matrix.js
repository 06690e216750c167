// The support matrix in docs/agents.md, from the data that `reprise agents` prints.
import {readFileSync} from 'node:fs';
import {loadDriver} from '../../dist/agents/driver.js';
import {loadAgents} from '../../dist/agents/registry.js';
import {SUPPORT_COLUMNS, supportOf} from '../../dist/agents/support.js';
import {fitNewest} from '../../dist/agents/versions.js';

async function row(agent) {
  const support = supportOf(fitNewest(agent), await loadDriver(agent));
  const since = agent.versions.at(-1)?.range?.replace('>=', '') ?? '';
  return [
    agent.name,
    `\`${agent.id}\``,
    since,
    ...Object.values(SUPPORT_COLUMNS).map(cell => cell(support)),
    agent.tested.join(', ') || 'no',
  ];
}

const headings = ['Agent', 'Id', 'Since', ...Object.keys(SUPPORT_COLUMNS), 'Run for real'];
const rows = [
  headings,
  headings.map(() => '---'),
  ...(await Promise.all([...loadAgents().values()].map(row))),
];
const table = rows.map(cells => `| ${cells.join(' | ')} |`).join('\n');
const file = new URL('../../docs/agents.md', import.meta.url);

export const MATRIX = {
  file,
  text: readFileSync(file, 'utf8').replace(
    /(?<=<!-- prettier-ignore-start -->\n)[^]*(?=<!-- prettier-ignore-end -->)/,
    `${table}\n`,
  ),
};

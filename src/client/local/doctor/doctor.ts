/** The `doctor` command. It runs in the client, since it is wanted most when no server starts. */
import {Finder} from '../../../agents/finder.js';
import {type Agents, loadAgents} from '../../../agents/registry.js';
import {abbreviateHome} from '../../../platform/paths.js';
import {type Invocation, parseScreenLine} from '../../../protocol/parse-command.js';
import {configFile, readConfig} from '../../../settings/config-file.js';
import {defaultSettings} from '../../../settings/table.js';
import {locate} from '../location.js';
import {failed, ok} from '../../../protocol/finding.js';
import {findInstalled, git, installation, installedAgents, terminal} from './machine.js';
import {Report} from './report.js';
import {dataFolder, key, savedState, server} from './stored.js';

export async function doctor({flags}: Invocation): Promise<void> {
  const report = new Report('json' in flags);
  const {run, findings} = report;
  let settings = defaultSettings();
  let agents: Agents = new Map();
  await run('installation', installation);
  await run('socket', () => ok(locate(flags).socket));
  if (findings.at(-1)?.state === 'ok') {
    const location = locate(flags);
    const {configDir, dataDir} = location;
    await run('settings', () => {
      const config = readConfig(configDir, parseScreenLine);
      [settings, agents] = [config.settings, loadAgents()];
      agents = loadAgents(configDir);
      const problems = [config.problem ?? [], config.skipped].flat();
      return problems.length > 0
        ? failed(problems.join('; '), 'correct that line')
        : ok(abbreviateHome(configFile(configDir)));
    });
    await run('server', () => server(location));
    if (dataDir !== undefined) {
      await run('data folder', () => dataFolder(dataDir));
      await run('saved state', () => savedState(dataDir));
      await run('key', () => key(dataDir, settings));
    }
  }
  await run('terminal', () => terminal(settings));
  await run('git', () => git(settings));
  const installed = await findInstalled(agents, new Finder({agents, settings}));
  for (const [check, judge] of agents.size > 0 ? installedAgents(installed) : []) await run(check, judge);
  // This check loads the worker's script, which a broken installation may lack.
  if (findings[0]?.state === 'ok')
    for (const judge of (await import('./transcripts.js')).transcriptChecks(agents, installed))
      await run('transcripts', judge);

  report.end();
}

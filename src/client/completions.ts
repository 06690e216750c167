/** `reprise completions`, and the values that completion looks up. It never starts or asks a server. */
import {readFileSync} from 'node:fs';
import {loadAgents} from '../agents/registry.js';
import {SHELLS} from '../protocol/commands/general.js';
import {complete, COMPLETION_SCRIPTS, type LookUp} from '../protocol/completion.js';
import {type Invocation, usageError} from '../protocol/parse-command.js';
import {layoutSources} from '../settings/layout-sources.js';
import {stateFile} from '../storage/paths.js';
import {projectOf} from '../storage/project.js';
import {STATE_FORMAT} from '../workspace/records.js';
import {locate, type Location} from './location.js';

function paneTargets({dataDir = ''}: Location, project: string): string[] {
  const {workspaces} = STATE_FORMAT.parse(JSON.parse(readFileSync(stateFile(dataDir), 'utf8')));
  return workspaces
    .filter(record => record.project === project)
    .flatMap(({tabs, panes}) => [...tabs.map(({name}) => name), ...panes.map(({id}) => id)]);
}

export function lookUpAt(location: Location): LookUp {
  const project = projectOf(location.cwd);
  return kind => {
    try {
      if (kind === 'agent') return [...loadAgents(location.configDir).keys()];
      if (kind === 'layout') return layoutSources(location.configDir, project).map(({name}) => name);
      return kind === 'pane' ? paneTargets(location, project) : [];
    } catch {
      return []; // A file that is missing or wrong is for the command itself to report.
    }
  };
}

export function completions({operands: [named], rest, flags}: Invocation): string {
  const shell = SHELLS.find(shell => shell === named);
  if (!shell) throw usageError('completions', `expected one of ${SHELLS.join(', ')}`);
  if (rest.length === 0) return COMPLETION_SCRIPTS[shell];
  return complete(rest, lookUpAt(locate(flags)))
    .map(candidate => `${candidate}\n`)
    .join('');
}

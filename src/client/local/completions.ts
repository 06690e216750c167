/** `reprise completions`, and the values that completion looks up. It never starts or asks a server. */
import {readFileSync} from 'node:fs';
import {loadAgents} from '../../agents/registry.js';
import {projectAmong} from '../../git/project.js';
import {repositoryOf, worktreeBranches} from '../../git/worktrees/on-disk.js';
import {SHELLS} from '../../protocol/commands/general.js';
import {complete, COMPLETION_SCRIPTS, type LookUp} from '../../protocol/completion.js';
import {type Invocation, usageError} from '../../protocol/parse-command.js';
import {readConfig} from '../../settings/config-file.js';
import {layoutSources} from '../../settings/layout-sources.js';
import {stateFile} from '../../storage/paths.js';
import {STATE_FORMAT, type WorkspaceRecord} from '../../workspace/records.js';
import {locate, type Location} from './location.js';

function storedWorkspaces({dataDir = ''}: Location): readonly WorkspaceRecord[] {
  try {
    return STATE_FORMAT.parse(JSON.parse(readFileSync(stateFile(dataDir), 'utf8'))).workspaces;
  } catch {
    return []; // The layouts can be completed all the same.
  }
}

function lookUpAt(location: Location): LookUp {
  return kind => {
    try {
      if (kind === 'agent') return [...loadAgents(location.configDir).keys()];
      if (kind === 'host') return readConfig(location.configDir, () => undefined).settings.hosts;
      if (kind === 'worktree') return worktreeBranches(repositoryOf(location.cwd));
      if (kind !== 'layout' && kind !== 'pane') return [];
      const workspaces = storedWorkspaces(location);
      const project = projectAmong(location.cwd, workspaces);
      if (kind === 'layout') return layoutSources(location.configDir, project).map(({name}) => name);
      return workspaces
        .filter(record => record.project === project)
        .flatMap(({tabs, panes}) => [...tabs.map(({name}) => name), ...panes.map(({id}) => id)]);
    } catch {
      return []; // A file that is missing or wrong is for the command itself to report.
    }
  };
}

function lookUpFor({flags}: Invocation): LookUp {
  try {
    return lookUpAt(locate(flags));
  } catch {
    return () => []; // An error would be printed into the line that the user is typing.
  }
}

export function completions(invocation: Invocation): string {
  const {
    operands: [named],
    rest,
  } = invocation;
  const shell = SHELLS.find(shell => shell === named);
  if (!shell) throw usageError('completions', `expected one of ${SHELLS.join(', ')}`);
  if (rest.length === 0) return COMPLETION_SCRIPTS[shell];
  return complete(rest, lookUpFor(invocation))
    .map(candidate => `${candidate}\n`)
    .join('');
}

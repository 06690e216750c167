/** Reprise's status line takes the place of the user's, and so has to find theirs as Claude Code would have. */
import {homedir} from 'node:os';
import {join} from 'node:path';
import {textOf} from '../../git/git-folder.js';
import {repositoryOf} from '../../git/worktrees/on-disk.js';

interface Settings {
  statusLine?: {type?: unknown; command?: unknown} | null;
}

/** Claude Code passes over a file that is not JSON. */
function settingsIn(path: string): Settings | undefined {
  try {
    return (JSON.parse(textOf(path)?.trim() ?? '') as Settings | null) ?? undefined;
  } catch {
    return undefined;
  }
}

/** The settings are read at each refresh, so that a line which the user sets up meanwhile shows at once. */
export function ownStatusLine(env: NodeJS.ProcessEnv): string | undefined {
  const project = env['CLAUDE_PROJECT_DIR'] ?? process.cwd();
  const strongestFirst = [
    join(repositoryOf(project), '.claude/settings.local.json'),
    join(project, '.claude/settings.local.json'),
    join(project, '.claude/settings.json'),
    join(env['CLAUDE_CONFIG_DIR'] || join(homedir(), '.claude'), 'settings.json'),
  ];
  return strongestFirst
    .map(path => settingsIn(path)?.statusLine)
    .flatMap(line => (line?.type === 'command' && typeof line.command === 'string' ? line.command : []))[0];
}

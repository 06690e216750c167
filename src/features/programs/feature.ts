/** Tells `if-program` which programs have a pane's keyboard. It asks the system each time, since a key may follow a C-z at once. */
import {basename, parse} from 'node:path';
import type {Environment} from '../../base/environment.js';
import {paneOf} from '../../mux/commands/targets.js';
import {platform} from '../../platform/current.js';
import {canonical, findProgram} from '../../platform/paths.js';
import type {ProcessInfo, ProcessTable} from '../../platform/platform.js';
import type {Feature} from '../feature.js';

/** A parallel build may have hundreds, and an editor is among the nearest. */
const MAX_PROCESSES = 64;

/**
 * The foreground job of a pane's terminal. Where that job has a terminal of its own inside, as sudo and script do,
 * the foreground job there is in front too.
 */
export function processesInFront(pid: number, table: ProcessTable): ProcessInfo[] {
  const isInFront = ({group, foreground}: ProcessInfo): boolean => group === foreground;
  const found = [table.find(pid) ?? []].flat();
  for (const parent of found) {
    if (found.length >= MAX_PROCESSES) break;
    const mayHaveKeys = ({foreground}: ProcessInfo): boolean =>
      foreground === parent.foreground || (foreground > 0 && isInFront(parent));
    found.push(...table.childrenOf(parent.pid).filter(mayHaveKeys));
  }
  return found.slice(0, MAX_PROCESSES).filter(isInFront);
}

/** The name that it was started by, and that of its file: on Debian, git starts `editor`, which leads to `vim.basic`. */
function namesOf(word: string, env: Environment): string[] {
  const file = findProgram(word, env);
  return [basename(word), ...(file ? [parse(canonical(file)).name] : [])];
}

export const programsFeature = (): Feature => ({
  commands: {
    async 'if-program'(call) {
      const pane = paneOf(call);
      const {program} = pane;
      if (!program || call.client.viewer?.input.copyModeIn(pane)) return [];
      const inFront = processesInFront(program.pid, await platform.terminalProcesses(0));
      // A login shell's name starts with a dash.
      const words = new Set(inFront.map(({argv: [word = '']}) => word.replace(/^-/, '')));
      return [...new Set([...words].flatMap(word => namesOf(word, program.plan.env)))];
    },
  },
});

/** Adds the integration to the plan of a shell, and decides what becomes of the line that the pane's last shell was running. */
import {randomBytes} from 'node:crypto';
import {shortened, spelledOut} from '../../base/printable.js';
import {isWithin} from '../../git/snapshots/names.js';
import {canonical, isFolder} from '../../platform/paths.js';
import {isInteractiveShell} from '../../platform/processes.js';
import type {TypedLine} from '../pane/command-line.js';
import type {PaneCore} from '../pane/core.js';
import type {Plan} from './plan.js';
import {withIntegration} from './shell-integration.js';

const LONGEST_NOTED = 1000;

/**
 * A line is for the folder in which it was typed: elsewhere `cd web && npm start` would fail, and `rm -r build` do harm.
 * Only one that begins by going to an absolute path, or that is just another shell, means the same in the last folder.
 */
const worksAnywhere = ({text}: TypedLine): boolean =>
  /^\s*cd\s+["']?[/~]/.test(text) || isInteractiveShell(text.trim().split(/\s+/));

/** The project's folder may have been renamed since. */
const afterMoves = ({mux}: PaneCore, folder: string): string =>
  (mux.store.state.moves ?? []).reduce(
    (path, {from, to}) => (isWithin(from, path) && !isFolder(path) ? to + path.slice(from.length) : path),
    folder,
  );

export function integrate(pane: PaneCore, plan: Plan): Plan {
  if (plan.runs !== 'shell' && plan.runs !== 'stand-in') return plan;
  const line = pane.commandLine.current;
  const pwd = line && !worksAnywhere(line) ? line.folder && afterMoves(pane, line.folder) : undefined;
  const isInPlace = pwd === undefined || isFolder(pwd);
  const offered = isInPlace && !line?.isGuess ? line?.text : undefined;
  const token = randomBytes(16).toString('hex');
  const start = pane.mux.config.settings.shellIntegration ? withIntegration(plan, token, offered) : undefined;
  const integration = start && {...start, token, offersLine: offered !== undefined};
  if (line && !integration?.offersLine) {
    const note = `this pane was running: ${spelledOut(shortened(line.text, LONGEST_NOTED))}`;
    return {...plan, integration, notes: [...plan.notes, note]};
  }
  return {...plan, integration, ...(pwd !== undefined && {cwd: canonical(pwd), pwd})};
}

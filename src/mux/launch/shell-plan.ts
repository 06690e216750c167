/** Adds the integration to the plan of a shell, and decides what becomes of the line that the pane's last shell was running. */
import {randomBytes} from 'node:crypto';
import {shortened, spelledOut} from '../../base/printable.js';
import {canonical, isFolder} from '../../platform/paths.js';
import type {TypedLine} from '../pane/command-line.js';
import type {PaneCore} from '../pane/core.js';
import type {Plan} from './plan.js';
import {withIntegration} from './shell-integration.js';

const LONGEST_NOTED = 1000;

/** A line such as `cd web && npm start` works only from where it was typed, and not from where it has led. */
const startingFolder = ({text, folder}: TypedLine): string | undefined =>
  /(^|[\s;&|({])(cd|pushd)\s+["']?[^\s"'/~$]/.test(text) ? folder : undefined;

export function integrate(pane: PaneCore, plan: Plan): Plan {
  if (plan.runs !== 'shell' && plan.runs !== 'stand-in') return plan;
  const line = pane.commandLine.current;
  const pwd = line && plan.runs === 'shell' ? startingFolder(line) : undefined;
  // In another folder, the same line could do harm.
  const isInPlace = pwd === undefined ? plan.cwd === pane.record.cwd : isFolder(pwd);
  const offered = isInPlace ? line?.text : undefined;
  const token = randomBytes(16).toString('hex');
  const start = pane.mux.config.settings.shellIntegration ? withIntegration(plan, token, offered) : undefined;
  const integration = start && {...start, token, offersLine: offered !== undefined};
  if (line && !integration?.offersLine) {
    const note = `this pane was running: ${spelledOut(shortened(line.text, LONGEST_NOTED))}`;
    return {...plan, integration, notes: [...plan.notes, note]};
  }
  return {...plan, integration, ...(pwd !== undefined && {cwd: canonical(pwd), pwd})};
}

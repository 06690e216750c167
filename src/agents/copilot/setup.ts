/**
 * Copilot records each change, 100 ms late, and restores it by itself, but a flag overrules that. Before the first
 * prompt it has no transcript, so its modes are also read from the footer.
 */
import type {Driver} from '../driver.js';
import {changesInTranscript} from '../setup-rows.js';
import type {Aspects, SetupChange} from '../setup.js';

interface Event {
  type: string;
  /** Only a subagent's events have an agent id. */
  agentId?: string;
  data: {
    cwd?: string;
    context?: {cwd?: string};
    allowAllPermissions?: boolean;
    allowAllPermissionMode?: string;
    promptRequest?: {kind?: string};
    newMode?: string;
    newModel?: string;
    source?: string;
    reasoningEffort?: string | null;
    agentName?: string;
    content?: string | null;
  };
}

/** The events from which Copilot restores its setup. */
export const SETUP_EVENTS = [
  'session.context_changed',
  'session.mode_changed',
  'session.model_change',
  'session.permissions_changed',
  'subagent.deselected',
  'subagent.selected',
];

/** No flag turns these aspects off, so only an event in the transcript can. `data` is given that of the event to take back. */
export const RESETS: readonly {aspect: string; type: string; data: (last: Event['data']) => object}[] = [
  {
    aspect: 'mode',
    type: 'session.permissions_changed',
    data: () => ({
      previousAllowAllPermissions: true,
      allowAllPermissions: false,
      previousAllowAllPermissionMode: 'on',
      allowAllPermissionMode: 'off',
    }),
  },
  {
    aspect: 'execution',
    type: 'session.mode_changed',
    data: ({newMode}) => ({previousMode: newMode, newMode: 'interactive'}),
  },
];

/**
 * The composer is a filled box where the terminal tells its colours, and otherwise lies between two rules. What
 * the model or a tool prints is indented, so it can draw neither from the first column.
 */
const FOOTER = /(?:^|\n)(?:╹▀+|❯.*\n(?:(?: .*)?\n)*─+)\n (.*)\s*$/;
const MODES = /(?:^| · )(Interactive|Plan|Autopilot) · (Manual Approval|Allow All)?/;

/** The user's instructions come later in the system prompt than this block does. */
const ENVIRONMENT = /^<environment_context>\n([^]*?)^<\/environment_context>$/m;

const executionOf = (mode: string | undefined): string[] =>
  mode === 'plan' || mode === 'autopilot' ? ['--mode', mode] : [];

function modelChange({newModel, reasoningEffort, source}: Event['data']): SetupChange | undefined {
  if (!newModel) return undefined;
  // At a launch, Copilot records the model before it applies the effort.
  const isLaunch = source === 'startup' || source === 'automatic';
  const effort = reasoningEffort ? ['--reasoning-effort', reasoningEffort] : isLaunch ? undefined : [];
  return {set: {model: ['--model', newModel], ...(effort && {effort})}};
}

/** Nothing records `/add-dir` but the system prompt of the next turn. */
function foldersChange(prompt: string): SetupChange | undefined {
  const environment = ENVIRONMENT.exec(prompt)?.[1];
  const list = /^\* Additional directories available.*\n((?: {2}- .*\n)+)/m.exec(environment ?? '')?.[1];
  const folders = Array.from(list?.matchAll(/`(\/.*)`$/gm) ?? [], ([, folder = '']) => ['--add-dir', folder]);
  return folders.length > 0 ? {set: {folders: folders.flat()}} : undefined;
}

export function changeOf({type, agentId, data}: Event): SetupChange | undefined {
  if (agentId !== undefined) return undefined;
  switch (type) {
    case 'session.start':
      // A new conversation has no custom agent until an event selects one.
      return {cwd: data.context?.cwd, set: {agent: []}};
    case 'session.context_changed':
      return {cwd: data.cwd};
    case 'session.permissions_changed': {
      const {allowAllPermissions, allowAllPermissionMode = 'on'} = data;
      return {set: {mode: allowAllPermissions && allowAllPermissionMode === 'on' ? ['--allow-all'] : []}};
    }
    case 'session.mode_changed':
      return {set: {execution: executionOf(data.newMode)}};
    case 'session.model_change':
      return modelChange(data);
    case 'subagent.selected':
    case 'subagent.deselected':
      return {
        set: {agent: type === 'subagent.selected' && data.agentName ? ['--agent', data.agentName] : []},
      };
    case 'system.message':
      return foldersChange(data.content ?? '');
    case 'permission.requested':
      // Taking back --allow-all-tools leaves no event, and shows only in that Copilot asks about a tool.
      return ['commands', 'write'].includes(data.promptRequest?.kind ?? '') ? {set: {tools: []}} : undefined;
    default:
      return undefined;
  }
}

export const setupReader: Pick<Driver, 'setupSince' | 'setupOnScreen'> = {
  setupSince: (id, store, {since}) => changesInTranscript(id, store, since, changeOf),

  setupOnScreen(screen, options) {
    const [, execution, approval] = MODES.exec(FOOTER.exec(screen)?.[1] ?? '') ?? [];
    if (execution === undefined) return undefined;
    const set: Aspects = {execution: executionOf(execution.toLowerCase())};
    if (approval === 'Allow All') set['mode'] = ['--allow-all'];
    // The footer says Manual Approval under the flags that allow only a part, such as --allow-all-tools.
    else if (approval && options.some(word => word === '--allow-all' || word === '--yolo')) set['mode'] = [];
    return {set};
  },
};

/** Claude Code records its mode only with a prompt, so a change in between is read from the footer under its composer. */
import {join} from 'node:path';
import {withoutEscapes} from '../../base/printable.js';
import type {Driver} from '../driver.js';
import {readStart} from '../file-ends.js';
import {changesInTranscript} from '../setup-rows.js';
import type {SetupChange} from '../setup.js';
import {footerIn} from './footer.js';

interface Row {
  type: string;
  subtype?: string;
  isSidechain?: boolean;
  rowSource?: string;
  permissionMode?: string;
  effort?: string;
  relocatedCwd?: string;
  worktreeSession?: {worktreePath?: string} | null;
  content?: string;
  message?: {content?: unknown};
  attachment?: {
    type: string;
    identity?: {modelId?: string};
    snapshot?: {additionalWorkingDirectories: string[]};
    changes?: {field: string}[];
  };
}

/** Maps the words that the footer shows for a mode to its --permission-mode value. */
const MODES: Readonly<Record<string, string>> = {
  'manual mode': 'default',
  'accept edits': 'acceptEdits',
  'plan mode': 'plan',
  'auto mode': 'auto',
  "don't ask": 'dontAsk',
  'bypass permissions': 'bypassPermissions',
};
const BYPASS = ['--dangerously-skip-permissions', 'bypassPermissions', '--permission-mode=bypassPermissions'];
const ALLOW_BYPASS = '--allow-dangerously-skip-permissions';
/** This alias changes model with the mode, so it must not be replaced by the id of either model. */
const BY_MODE = 'opusplan';
const ALIASES = ['default', 'haiku', 'opus', 'sonnet'];
const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];

const CLOUD_VARIABLES: Readonly<Record<string, string[]>> = {
  CLAUDE_CODE_USE_BEDROCK: ['AWS_PROFILE', 'AWS_REGION', 'AWS_BEARER_TOKEN_BEDROCK'],
  CLAUDE_CODE_USE_VERTEX: ['CLOUD_ML_REGION', 'GOOGLE_APPLICATION_CREDENTIALS', 'VERTEX_REGION_*'],
};

/** Shift+Tab offers the bypass mode only to a launch that allowed it. */
const mayBypass = (options: readonly string[]): boolean =>
  options.some(word => [...BYPASS, ALLOW_BYPASS].includes(word));

function modeChange(mode: string | undefined, options: readonly string[]): SetupChange | undefined {
  if (mode === undefined || !Object.values(MODES).includes(mode)) return undefined;
  return {set: {mode: ['--permission-mode', mode, ...(mayBypass(options) ? [ALLOW_BYPASS] : [])]}};
}

const effortChange = (effort: string | undefined): SetupChange | undefined =>
  effort !== undefined && EFFORTS.includes(effort) ? {set: {effort: ['--effort', effort]}} : undefined;

/**
 * `/model` prints a name that no flag takes, and only the next turn records the id. Until then the default that
 * the command saved gives it, unless another pane has saved another since.
 */
function modelArguments(family: string, saved: string | undefined): string[] {
  if (saved?.includes(family)) return ['--model', saved];
  return ALIASES.includes(family) ? ['--model', family] : [];
}

/** A built-in command is recorded at once, and by what it printed. */
function commandChange(text: string, saved: string | undefined): SetupChange | undefined {
  const printed = withoutEscapes(/^<local-command-stdout>(.*)/s.exec(text)?.[1] ?? '');
  const folder = /^Added (\/.*) as a working directory/s.exec(printed)?.[1];
  if (folder) return {add: {folders: ['--add-dir', folder]}};
  const family = /^Set model to `?(\w+)/.exec(printed)?.[1]?.toLowerCase();
  if (family) return {set: {model: modelArguments(family, saved)}};
  return effortChange(/^Set effort level to (\w+)/.exec(printed)?.[1]);
}

function attachmentChange(
  {type, identity, snapshot, changes}: NonNullable<Row['attachment']>,
  options: readonly string[],
): SetupChange | undefined {
  if (type === 'model' && identity?.modelId && !options.includes(BY_MODE))
    return {set: {model: ['--model', identity.modelId]}};
  if (type === 'plan_mode') return modeChange('plan', options);
  return snapshot && changes?.some(({field}) => field === 'additionalWorkingDirectories')
    ? {set: {folders: snapshot.additionalWorkingDirectories.flatMap(folder => ['--add-dir', folder])}}
    : undefined;
}

/** `saved` is the default model in its settings. */
function changeOf(row: Row, options: readonly string[], saved: string | undefined): SetupChange | undefined {
  if (row.isSidechain) return undefined;
  // A row's own `cwd` is its shell's, which a `cd` moves without changing the project or its settings.
  const cwd = row.relocatedCwd ?? row.worktreeSession?.worktreePath;
  if (cwd) return {cwd};
  if (row.attachment) return attachmentChange(row.attachment, options);
  const local =
    row.subtype === 'local_command' ? row.content : row.rowSource === 'local' && row.message?.content;
  if (typeof local === 'string') return commandChange(local, saved);
  // Claude Code's own resume does not bring back a bypass, and so neither does the record of a run outside Reprise.
  if (row.permissionMode === 'bypassPermissions' && !mayBypass(options)) return undefined;
  return row.type === 'assistant' ? effortChange(row.effort) : modeChange(row.permissionMode, options);
}

export const setupReader: Pick<Driver, 'setupSince' | 'setupOnScreen' | 'variables'> = {
  async setupSince(id, store, {since, options}) {
    const saved = /"model"\s*:\s*"([^"]+)"/.exec(await readStart(join(store.home, 'settings.json')))?.[1];
    const isByMode = [...options, store.env['ANTHROPIC_MODEL'], saved].some(text => text?.includes(BY_MODE));
    const known = isByMode ? [...options, BY_MODE] : options;
    return changesInTranscript(id, store, since, (row: Row) => changeOf(row, known, saved));
  },

  setupOnScreen(screen, options) {
    const footer = footerIn(screen);
    if (footer === undefined) return undefined;
    const words = /^ +(?:⏸|⏵⏵) (.+?) on\b/m.exec(footer)?.[1];
    // Older versions name every mode but the default one, where they show this hint, or with a status line nothing.
    const isDefault = /^ +\? for shortcuts/m.test(footer) || footer.trim() === '';
    return modeChange(words ? MODES[words] : isDefault ? 'default' : undefined, options);
  },

  variables: ({env}) =>
    Promise.resolve(Object.entries(CLOUD_VARIABLES).flatMap(([name, others]) => (env[name] ? others : []))),
};

/** Codex records its settings with each turn, and at once when the user changes one. */
import {join} from 'node:path';
import type {Driver} from '../driver.js';
import {variablesNamedIn} from '../named-variables.js';
import {changesInTranscript} from '../setup-rows.js';
import type {Aspects, SetupChange} from '../setup.js';

interface Settings {
  cwd?: string;
  model?: string;
  model_provider_id?: string;
  effort?: string | null;
  reasoning_effort?: string | null;
  approval_policy?: unknown;
  approvals_reviewer?: string;
  active_permission_profile?: {id: string};
  permission_profile?: {type: string; file_system?: {entries?: {access: string}[]}};
  sandbox_policy?: {type?: string};
}

interface Line {
  type: string;
  payload?: Settings & {thread_settings?: Settings};
}

const SANDBOXES = ['read-only', 'workspace-write', 'danger-full-access'];

const READ_ONLY = 'Read Only';
const preset = (id: string, sandbox: string, reviewer: string): Settings => ({
  active_permission_profile: {id},
  sandbox_policy: {type: sandbox},
  approval_policy: 'on-request',
  approvals_reviewer: reviewer,
});
/** The choices of `/permissions` that are less than full access, as Codex would record them. */
const PRESETS = new Map([
  [READ_ONLY, preset(':read-only', 'read-only', 'user')],
  ['Ask for approval', preset(':workspace', 'workspace-write', 'user')],
  ['Approve for me', preset(':workspace', 'workspace-write', 'auto_review')],
]);

/** A JSON string is a TOML string too. */
const config = (key: string, value: unknown): string[] =>
  typeof value === 'string' ? ['-c', `${key}=${JSON.stringify(value)}`] : [];

function sandboxOf({sandbox_policy: policy, permission_profile: profile}: Settings): string | undefined {
  if (policy) return SANDBOXES.find(type => type === policy.type);
  if (profile?.type === 'disabled') return 'danger-full-access';
  const entries = profile?.file_system?.entries;
  return entries && (entries.some(({access}) => access === 'write') ? 'workspace-write' : 'read-only');
}

/** An untrusted folder records `untrusted`, which newer versions refuse as an argument. Older ones took it as one. */
function approvalArguments(policy: unknown, options: readonly string[]): string[] {
  if (typeof policy !== 'string') return [];
  const wasGiven = options.some(word => word === policy || word.endsWith(`=${policy}`));
  return wasGiven || policy === 'never' || policy === 'on-request' ? ['-a', policy] : [];
}

function permissionsOf(settings: Settings, options: readonly string[]): Aspects {
  const [profile, sandbox] = [settings.active_permission_profile?.id, sandboxOf(settings)];
  if (profile === undefined && sandbox === undefined) return {};
  return {
    mode: [
      // A named profile can be narrower than the sandbox that is nearest to it.
      ...(profile === undefined ? ['-s', sandbox ?? ''] : config('default_permissions', profile)),
      ...approvalArguments(settings.approval_policy, options),
      ...config('approvals_reviewer', settings.approvals_reviewer),
    ],
    // Codex refuses to start read-only with added folders.
    ...(sandbox === 'read-only' && {folders: []}),
  };
}

function changeOf({type, payload}: Line, options: readonly string[]): SetupChange | undefined {
  const settings = type === 'turn_context' ? payload : payload?.thread_settings;
  if (!settings) return undefined;
  const {cwd, model, model_provider_id: provider} = settings;
  return {
    cwd,
    set: {
      ...permissionsOf(settings, options),
      ...(model && {model: ['-m', model]}),
      ...(provider && {provider: config('model_provider', provider)}),
      effort: config('model_reasoning_effort', settings.reasoning_effort ?? settings.effort),
    },
  };
}

export const setupReader: Pick<Driver, 'setupSince' | 'setupOnScreen' | 'variables' | 'restoresSetup'> = {
  restoresSetup: true,

  setupSince: (id, store, {since, options}) =>
    changesInTranscript(id, store, since, (line: Line) => changeOf(line, options)),

  /** Codex records no settings before its first turn. An answer could imitate this line, so it may only reduce permissions. */
  setupOnScreen(screen, options) {
    const chosen =
      [...screen.matchAll(/^• Permission(?: selection requested:|s updated to) (.+?) *$/gm)].at(-1)?.[1] ??
      '';
    const settings = PRESETS.get(chosen);
    const hasFullAccess = options.some(word => /^--yolo$|bypass-approvals|danger-full-access/.test(word));
    return settings && (chosen === READ_ONLY || hasFullAccess)
      ? {set: permissionsOf(settings, options)}
      : undefined;
  },

  /** A provider of the user's own names the variable that holds its key. */
  variables: ({home}) => variablesNamedIn([join(home, 'config.toml')], /\benv_key\s*=\s*["'](\w+)["']/g),
};

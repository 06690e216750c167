/** Codex records its settings with each turn, and at once when the user changes one. */
import {join} from 'node:path';
import type {Driver} from '../driver.js';
import {readStart} from '../file-ends.js';
import type {Aspects, SetupChange} from '../setup.js';
import {changesInTranscript} from '../setup-rows.js';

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

/** A JSON string is a TOML string too. */
const config = (key: string, value: unknown): string[] =>
  typeof value === 'string' ? ['-c', `${key}=${JSON.stringify(value)}`] : [];

function sandboxOf({sandbox_policy: policy, permission_profile: profile}: Settings): string | undefined {
  if (policy) return SANDBOXES.find(type => type === policy.type);
  if (profile?.type === 'disabled') return 'danger-full-access';
  const entries = profile?.file_system?.entries;
  return entries && (entries.some(({access}) => access === 'write') ? 'workspace-write' : 'read-only');
}

function permissionsOf(settings: Settings): Aspects {
  const [profile, sandbox] = [settings.active_permission_profile?.id, sandboxOf(settings)];
  if (profile === undefined && sandbox === undefined) return {};
  const approval = settings.approval_policy;
  return {
    mode: [
      // A named profile can be narrower than the sandbox that is nearest to it.
      ...(profile === undefined ? ['-s', sandbox ?? ''] : config('default_permissions', profile)),
      ...(approval === 'never' || approval === 'on-request'
        ? ['-a', approval]
        : config('approval_policy', approval)),
      ...config('approvals_reviewer', settings.approvals_reviewer),
    ],
    // Codex refuses to start read-only with added folders.
    ...(sandbox === 'read-only' && {folders: []}),
  };
}

function changeOf({type, payload}: Line): SetupChange | undefined {
  const settings = type === 'turn_context' ? payload : payload?.thread_settings;
  if (!settings) return undefined;
  const {cwd, model, model_provider_id: provider} = settings;
  return {
    cwd,
    set: {
      ...permissionsOf(settings),
      ...(model && {model: ['-m', model]}),
      ...(provider && {provider: config('model_provider', provider)}),
      effort: config('model_reasoning_effort', settings.reasoning_effort ?? settings.effort),
    },
  };
}

export const setupReader: Pick<Driver, 'setupSince' | 'variables'> = {
  setupSince: (id, place, {since}) => changesInTranscript(id, place, since, changeOf),

  /** A provider of the user's own names the variable that holds its key. */
  async variables({home}) {
    const settings = await readStart(join(home, 'config.toml'));
    return Array.from(settings.matchAll(/\benv_key\s*=\s*["'](\w+)["']/g), ([, name = '']) => name);
  },
};

// The agents that table-stand-in.js plays, by command, as their documentation has them.
//
//   resume, assign   the words before an id          file      its transcript, from the home folder
//   hint             what it prints as it ends       unknown   'fresh' if an unknown id does not stop it
//   flags            its other flags, with a value   switches  and without
//   since            the first version with a flag   clear     its command for a new conversation
import {randomUUID} from 'node:crypto';
import {isAbsolute} from 'node:path';

const vibeFile = (id, {version}) =>
  version.startsWith('3.')
    ? `.vibe/logs/session/unified/${id}/journal/0001.jsonl`
    : `.vibe/logs/session/session_20260101_120000_${id.slice(0, 8)}/messages.jsonl`;

const cursorFolder = ({CURSOR_CONFIG_DIR, XDG_CONFIG_HOME}) =>
  CURSOR_CONFIG_DIR ?? (XDG_CONFIG_HOME ? `${XDG_CONFIG_HOME}/cursor` : '.cursor');

function clineSessions({env, flag}) {
  if (flag('--data-dir')) return `${flag('--data-dir')}/sessions`;
  const data = env.CLINE_DATA_DIR ?? `${flag('--config') ?? env.CLINE_DIR ?? '.cline'}/data`;
  return env.CLINE_SESSION_DATA_DIR ?? `${data}/sessions`;
}

function kiloDatabase({env, channel}) {
  const name = env.KILO_DB ?? (channel ? `kilo-${channel}.db` : 'kilo.db');
  return isAbsolute(name) ? name : `.local/share/kilo/${name}`;
}

export const AGENT_TABLE = {
  aider: {
    version: 'aider 0.86.1',
    flags: ['--chat-history-file'],
    switches: ['--restore-chat-history'],
    since: {'--restore-chat-history': '0.35.0'},
    clear: '/clear',
  },
  vibe: {
    version: 'vibe 3.1.5',
    resume: '--resume',
    file: vibeFile,
    meta: true,
    hint: id => `Or: vibe --resume ${id}`,
    clear: '/clear',
  },
  'command-code': {
    version: '1.64.0',
    resume: '--resume',
    file: id => `.commandcode/projects/shop/${id}.jsonl`,
    clear: '/new',
  },
  term2: {
    version: '0.14.0',
    resume: '--resume',
    file: (id, {env}) => `${env.XDG_DATA_HOME ?? '.local/share'}/term2-nodejs/conversations/${id}.jsonl`,
    hint: id => `To resume this conversation: term2 --resume ${id}`,
    clear: '/clear',
  },
  codai: {
    help: 'Options: --continue --data-dir DIR',
    flags: ['--data-dir'],
    switches: ['code', '--continue'],
  },
  agy: {
    resume: '--conversation',
    file: id => `.gemini/antigravity-cli/conversations/${id}.db`,
    unknown: 'fresh',
    clear: '/new',
  },
  grok: {resume: '--resume', file: id => `.grok/sessions/shop/${id}/chat_history.jsonl`, clear: '/new'},
  'cursor-agent': {
    resume: '--resume',
    file: (id, {env}) => `${cursorFolder(env)}/chats/0a1b/${id}/store.db`,
    clear: '/new',
  },
  amp: {
    resume: 'threads continue',
    newId: () => `T-${randomUUID()}`,
    hint: id => `Continue this thread with: amp threads continue ${id}`,
    clear: '/new',
  },
  droid: {resume: '--resume', file: id => `.factory/sessions/-shop/${id}.jsonl`, clear: '/new'},
  crush: {resume: '--session', hint: id => `Continue  crush --session ${id}`, clear: '/new'},
  goose: {assign: 'session --name', resume: 'session --resume --name'},
  kilo: {
    resume: '--session',
    newId: () => `ses_${randomUUID().replaceAll('-', '')}`,
    database: kiloDatabase,
    clear: '/new',
  },
  cline: {
    resume: '--id',
    flags: ['--config', '--data-dir'],
    file: (id, given) => `${clineSessions(given)}/${id}/${id}.messages.json`,
    clear: '/new',
  },
  copilot: {
    version: 'GitHub Copilot CLI 1.0.102.',
    assign: '--session-id',
    resume: '--resume',
    flags: ['--plugin-dir'],
    since: {'--plugin-dir': '0.0.421', '--session-id': '1.0.51'},
    file: id => `.copilot/session-state/${id}/events.jsonl`,
  },
  // For a user's own agents.json. With --report it runs `reprise report` at each prompt.
  mine: {
    assign: '--id',
    resume: '--resume',
    flags: ['--log'],
    switches: ['--report'],
    file: id => `.mine/${id}.jsonl`,
    clear: '/new',
  },
};

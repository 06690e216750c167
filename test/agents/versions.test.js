import {loadAgents} from '../../dist/agents/registry.js';
import {fitVersion, readProbe} from '../../dist/agents/versions.js';
import test from '../support/serial.js';

const agents = loadAgents();

test('a version is read from each way of printing one', t => {
  for (const [stdout, stderr, version] of [
    ['0.72.0\n', '', '0.72.0'],
    ["GitHub Copilot CLI 1.0.102.\nRun 'copilot update'", '', '1.0.102'],
    ['opencode v2.2.5', '', '2.2.5'],
    ['aider 0.86.2.dev7+g1234', '', '0.86.2'],
    ['term2 0.14', '', '0.14.0'],
    ['2026.01.05-abcdef', '', '2026.1.5'],
    ['', '0.73.1', '0.73.1'],
    ['1.10.0', 'Node 18.2.0 is too old', '1.10.0'],
    ['unknown', '', undefined],
  ])
    t.is(readProbe({stdout, stderr}).version, version, stdout);
});

test('the long flags of a help text are read', t => {
  t.deepEqual(readProbe({stdout: '-c, --config F\n--data-dir=D', stderr: '--config'}).flags, [
    '--config',
    '--data-dir',
  ]);
});

test('each version gets the strategy and the hooks that it has', t => {
  for (const [id, version, strategy, hooks = false] of [
    ['copilot', '1.0.51', 'assigned-id', true],
    ['copilot', '1.0.50', 'session-store', true],
    ['copilot', '0.0.420', 'session-store'],
    ['copilot', '0.0.328', 'none'],
    ['gemini', '0.41.0', 'assigned-id'],
    ['gemini', '0.40.9', 'session-store'],
    ['aider', '0.35.0', 'history-file'],
    ['aider', '0.34.9', 'none'],
    ['vibe', '10.0.0', 'session-store'],
    ['vibe', '1.2.0', 'reported-id'],
    ['command-code', '0.18.2', 'none'],
    ['term2', '0.5.0', 'none'],
  ]) {
    const agent = fitVersion(agents.get(id), {version, flags: []});
    t.deepEqual(
      [agent.resume.strategy, 'hooks' in agent, 'cannotResume' in agent],
      [strategy, hooks, strategy === 'none'],
      `${id} ${version}`,
    );
  }
});

test('an agent that cannot resume has the reason', t => {
  for (const [id, probed, reason] of [
    ['vibe', {version: '1.1.0'}, 'Mistral Vibe 1.1.0 is too old to resume, which needs version >=1.2.0'],
    ['aider', {problem: '--version failed'}, 'the version of Aider could not be read (--version failed)'],
    ['codai', {flags: ['--config']}, 'this Codai has no --data-dir, which resuming needs'],
    ['codai', {version: '1.9.0'}, 'the version of Codai could not be read (it printed no help)'],
    ['codai', {flags: ['--data-dir']}, undefined],
  ])
    t.is(fitVersion(agents.get(id), {flags: [], ...probed}).cannotResume, reason);
});

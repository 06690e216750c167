const realAgents = process.env.REPRISE_TEST_AGENTS === '1';

export default {
  files: realAgents ? ['test/agents/real/*.test.js'] : ['test/**/*.test.js', '!test/agents/real/**'],
  // Native addons and process.umask() do not work in worker threads.
  workerThreads: false,
  // End-to-end tests start several processes each, so files run two at a time and their tests in turn.
  concurrency: 2,
  serial: true,
  timeout: '5m',
};

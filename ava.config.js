// Each has a script of its own. Two need the npm registry, and the second that a crash may cost
// is not promised on a machine that other tests overload.
const SUITES = {
  // A real agent keeps a core busy.
  REPRISE_TEST_AGENTS: {folder: 'test/agents/real', concurrency: 2},
  REPRISE_TEST_PACKAGE: {folder: 'test/package', concurrency: 1},
  REPRISE_TEST_CRASH: {folder: 'test/crash', concurrency: 1},
};
const [, suite] = Object.entries(SUITES).find(([variable]) => process.env[variable] === '1') ?? [];

export default {
  files: suite
    ? [`${suite.folder}/*.test.js`]
    : ['test/**/*.test.js', ...Object.values(SUITES).map(({folder}) => `!${folder}/**`)],
  // Native addons and process.umask() do not work in worker threads.
  workerThreads: false,
  // End-to-end tests spend about half their time waiting.
  concurrency: suite?.concurrency ?? 4,
  // The short files go last, where they keep both cores busy to the end.
  sortTestFiles: (a, b) => Number(b.includes('/e2e/')) - Number(a.includes('/e2e/')) || a.localeCompare(b),
  timeout: '5m',
};

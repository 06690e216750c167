// Each has a script of its own. Two need the npm registry, the second that a crash may cost is not promised on a
// machine that other tests overload, and the tests of faults sit through the server's retries and time limits.
const SUITES = {
  // A real agent keeps a core busy.
  REPRISE_TEST_AGENTS: {folder: 'test/agents/real', concurrency: 2},
  REPRISE_TEST_PACKAGE: {folder: 'test/package', concurrency: 1},
  REPRISE_TEST_FAULTS: {folder: 'test/faults'},
  REPRISE_TEST_CRASH: {folder: 'test/crash', concurrency: 1},
};
const [, suite] = Object.entries(SUITES).find(([variable]) => process.env[variable] === '1') ?? [];

/** The folders that have long files go first, so that the short files keep the cores busy to the end. */
const FOLDERS_IN_ORDER = ['e2e', 'platform', 'checkpoints', 'conversations'];
const rank = path => {
  const at = FOLDERS_IN_ORDER.findIndex(folder => path.includes(`/test/${folder}/`));
  return at < 0 ? FOLDERS_IN_ORDER.length : at;
};

export default {
  files: suite
    ? [`${suite.folder}/*.test.js`]
    : ['test/**/*.test.js', ...Object.values(SUITES).map(({folder}) => `!${folder}/**`)],
  // Native addons and process.umask() do not work in worker threads.
  workerThreads: false,
  // dist/server declares no type, for the reason that scripts/compile.js gives.
  nodeArguments: ['--disable-warning=MODULE_TYPELESS_PACKAGE_JSON'],
  // End-to-end tests spend over half their time waiting. With more files than keep the cores busy, each only gets slower.
  concurrency: suite?.concurrency ?? 6,
  sortTestFiles: (a, b) => rank(a) - rank(b) || a.localeCompare(b),
  timeout: '5m',
};

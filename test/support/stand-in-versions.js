/** What the scripted agent answers to `--version`. */
export const STAND_IN_VERSIONS = {claude: '2.1.358', codex: '0.177.3'};

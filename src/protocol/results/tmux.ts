import {asLines, text} from './format.js';

export const TMUX_FORMATS = {
  /** The names of the programs in front. The client chooses the command by them. */
  'if-program': text<string[]>(asLines),
  /** The preview, and then what came of it. */
  'import-tmux': text<string[]>(asLines),
};

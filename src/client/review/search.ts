import {Failure} from '../../base/failure.js';
import {Prompt} from '../ui/prompt.js';
import type {Screen} from '../ui/screen.js';
import type {DiffView} from './diff-view.js';
import {textsOf} from './rows.js';

/** The text is taken as it is. Case counts only if it has a capital, as in copy mode. */
export async function askSearch(screen: Screen): Promise<RegExp | undefined> {
  const text = await screen.open<string>(host => new Prompt({label: ' search '}, host));
  return text
    ? new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), text === text.toLowerCase() ? 'giu' : 'gu')
    : undefined;
}

export function goToMatch(view: DiffView, search: RegExp, step: 1 | -1): void {
  const isFound = view.jump(step, row => textsOf(row).some(text => text.search(search) >= 0), {wraps: true});
  if (!isFound) throw new Failure('Nothing matches');
}

import {Failure} from '../../base/failure.js';
import {patternOf} from '../../base/search-pattern.js';
import {Prompt} from '../ui/prompt.js';
import type {Screen} from '../ui/screen.js';
import type {DiffView} from './diff-view.js';
import {textsOf} from './rows.js';

export async function askSearch(screen: Screen): Promise<RegExp | undefined> {
  const text = await screen.open<string>(host => new Prompt({label: ' search '}, host));
  return text ? patternOf(text) : undefined;
}

export function goToMatch(view: DiffView, search: RegExp, step: 1 | -1): void {
  const isFound = view.jump(step, row => textsOf(row).some(text => text.search(search) >= 0), {wraps: true});
  if (!isFound) throw new Failure('Nothing matches');
}

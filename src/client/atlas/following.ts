/** How a canvas stands with its sources, for its heading. */
import {counted} from '../../base/amounts.js';
import type {Outline} from '../../protocol/atlas/nodes.js';
import type {Piece} from '../ui/sheet.js';
import type {Theme} from '../ui/theme.js';

export function followingOf({conversations}: Outline, theme: Theme): Piece {
  const following = conversations.filter(({subscribed}) => subscribed);
  const missing = following.filter(({missing}) => missing).length;
  if (missing > 0) return {text: `${counted(missing, 'source')} missing`, style: theme.removed};
  if (following.length === 0) return {text: 'not following', style: theme.dim};
  const share =
    following.length < conversations.length ? ` ${following.length} of ${conversations.length}` : '';
  return {text: `following${share}`, style: theme.added};
}

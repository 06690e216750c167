/** The workspaces that clients have shown, the latest first. */
import type {Address} from '../workspace/records.js';
import type {Store} from './store.js';

const MAX_RECENT = 50;

const isSame = (a: Address, b: Address): boolean => a.project === b.project && a.name === b.name;

export function noteShown(store: Store, {project, name}: Address): void {
  const {recent = []} = store.state;
  if (recent[0] && isSame(recent[0], {project, name})) return;
  const others = recent.filter(other => !isSame(other, {project, name}));
  store.update(store.state, {recent: [{project, name}, ...others].slice(0, MAX_RECENT)});
}

export function forgetShown(store: Store, address: Address): void {
  store.update(store.state, {recent: store.state.recent?.filter(other => !isSame(other, address))});
}

import {AGENTS} from './agents.js';
import {CREATING} from './creating.js';
import {JUMPING} from './jumping.js';
import {LAYOUTS} from './layouts.js';
import {LISTING} from './listing.js';
import {PANES} from './panes.js';
import {POPUP} from './popup.js';
import {PROJECTS} from './projects.js';
import {SETTINGS_HANDLERS} from './settings.js';
import {TABS} from './tabs.js';
import {TASKS} from './tasks.js';
import {TEXT} from './text.js';
import {WORKSPACES} from './workspaces.js';

export const MUX_HANDLERS = {
  ...WORKSPACES,
  ...LAYOUTS,
  ...LISTING,
  ...CREATING,
  ...TASKS,
  ...TABS,
  ...PANES,
  ...POPUP,
  ...JUMPING,
  ...PROJECTS,
  ...TEXT,
  ...SETTINGS_HANDLERS,
  ...AGENTS,
};

import {Failure} from '../../base/failure.js';
import type {Services} from '../../mux/services.js';
import type {FindingServices} from '../conversations/agent-stores.js';
import type {ConversationServices} from '../conversations/commands/call.js';
import {type Feature, withGiven} from '../feature.js';
import {Canvases} from './canvases.js';
import {SOURCES} from './commands/atlas-sources.js';
import {ATLAS} from './commands/atlas.js';
import {CANVAS} from './commands/canvas.js';

export function atlasFeature(
  mux: FindingServices & Pick<Services, 'problems'>,
  conversations: ConversationServices,
): Feature {
  const canvases = new Canvases(mux, conversations.catalog);
  return {
    commands: withGiven({...conversations, canvases}, {...ATLAS, ...SOURCES, ...CANVAS}),
    files: {
      areMissing: () => canvases.files.missing().length > 0,
      dropMissing() {
        const lost = canvases.dropMissing();
        return lost > 0 ? `${lost} of the canvases` : undefined;
      },
      saveAgain: () => canvases.saveAgain(),
    },
    async unsaved() {
      const failure = await canvases.unsaved();
      return failure === undefined ? undefined : `a canvas cannot be saved: ${failure}`;
    },
    async stop() {
      await canvases.close();
      const failure = await canvases.unsaved();
      if (failure) throw new Failure(`stopped, but the latest changes to a canvas are not saved: ${failure}`);
    },
  };
}

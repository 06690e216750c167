import {paneOf} from '../../mux/commands/targets.js';
import type {Feature} from '../feature.js';
import type {Quotas} from './quotas.js';
import {usageOf} from './report.js';

export const usageFeature = (quotas: Quotas): Feature => ({
  commands: {
    async usage(call) {
      const only = call.flags.target === undefined ? undefined : paneOf(call);
      const usage = await usageOf(call, quotas);
      if (!only) return usage;
      return {
        panes: usage.panes.filter(({id}) => id === only.id),
        quotas: usage.quotas.filter(({agent}) => agent === only.record.agent),
      };
    },
  },
  onPane({type, pane}) {
    if (type === 'recap') quotas.learnFrom(pane);
  },
});

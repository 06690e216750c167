import type {Mux} from '../mux/mux.js';
import {atlasFeature} from './atlas/feature.js';
import {checkpointsFeature} from './checkpoints/feature.js';
import {Catalog} from './conversations/catalog.js';
import {conversationsFeature} from './conversations/feature.js';
import type {Feature} from './feature.js';
import {goalsFeature} from './goals/feature.js';
import {Goals} from './goals/goals.js';
import {queueFeature} from './queue/feature.js';

/** Every feature, in the order in which they hear of events. Goals come first, since one may keep a turn from ending. */
export function createFeatures(mux: Mux): Feature[] {
  const goals = new Goals(mux);
  const catalog = new Catalog(mux);
  return [
    goalsFeature(goals),
    queueFeature(mux),
    conversationsFeature({catalog, goals}),
    checkpointsFeature(mux, {catalog, goals}),
    atlasFeature(mux, {catalog, goals}),
  ];
}

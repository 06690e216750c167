import {darwin} from './darwin.js';
import {linux} from './linux.js';
import type {Platform} from './platform.js';
import {systemPrograms} from './system-programs.js';

export const platform: Platform = process.platform === 'darwin' ? darwin(systemPrograms) : linux;

import {shortened} from '../../dist/model/printable.js';
import test from '../support/serial.js';

test('text that is cut says so, and keeps its characters whole', t => {
  t.is(shortened('upload', 6), 'upload');
  t.is(shortened('uploads', 6), 'uploa…');
  t.is(shortened('go 🚀🚀', 6), 'go 🚀…');
  t.is(shortened('go 🚀🚀', 5), 'go …');
});

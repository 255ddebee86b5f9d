import assert from 'node:assert/strict';
import test from 'node:test';
import { link } from '../src/link.js';

test('a link is under /posts', () => assert.equal(link('news'), '/posts/news'));

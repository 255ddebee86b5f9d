import assert from 'node:assert/strict';
import test from 'node:test';
import { slug } from '../src/slug.js';

test('words are joined by hyphens', () => assert.equal(slug('Hello World'), 'hello-world'));
test('punctuation is one separator', () => assert.equal(slug('Ready, set... go'), 'ready-set-go'));
test('there is no hyphen at either end', () => assert.equal(slug(' Why not? '), 'why-not'));

// For the command line, which may not import from actors/.
export { plainText } from '../../actors/text/plain-text.ts';

import { expect, test } from 'vitest';
import { commandFromTop } from '../../machines/commander/folder.ts';
import { changesOfFolder, startingFolder } from '../../machines/shell-folders.ts';

test.each([
  ['cd a && (cd -- "b c"; make)', ['a', 'b c']],
  ['Run `cd a\\ b` first.', ['a b']],
  ["sh -c 'cd a && make'", ['a']],
  ['abcd a; ./cd b; cd "$HOME"', []],
])('%s enters %j', (command, folders) => {
  expect(changesOfFolder(command).map(({ folder }) => folder)).toEqual(folders);
});

test('a command starts in the folder of its plan, however that is spelled', () => {
  expect(startingFolder(commandFromTop({ folder: "it's; here" }, 'cd b'))).toBe("./it's; here");
  expect(startingFolder('make && cd a')).toBe('.');
});

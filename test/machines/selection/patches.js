const signed = (sign, text) => (text ? text.split('\n').map((line) => sign + line) : []);

/** One file's part of a patch, in one hunk. */
export function patchOf(added, { path = 'src/add.js', removed = '', context = '' } = {}) {
  const [kept, gone, come] = [signed(' ', context), signed('-', removed), signed('+', added)];
  const hunk = `@@ -1,${kept.length + gone.length} +1,${kept.length + come.length} @@`;
  const header = [`diff --git a/${path} b/${path}`, `--- a/${path}`, `+++ b/${path}`, hunk];
  return `${[...header, ...kept, ...gone, ...come].join('\n')}\n`;
}

export const binaryPatchOf = (hash) =>
  `diff --git a/logo.png b/logo.png\nindex 0000000..${hash} 100644\nGIT binary patch\nliteral 3\nKcmZQzWC8#H2LJ>B\n\n`;

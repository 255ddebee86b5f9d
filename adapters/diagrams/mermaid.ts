import type { Arrow, Box, Chart } from './chart.ts';

export function mermaidOf({ root, arrows, steps }: Chart): string {
  const title = JSON.stringify(steps.length > 0 ? `${root.title}: ${steps.join('  ')}` : root.title);
  const header = ['---', `title: ${title}`, '---'];
  return [...header, 'stateDiagram-v2', ...indented(inside(root, arrows)), ''].join('\n');
}

function inside(parent: Box, arrows: Arrow[]): string[] {
  const ownLines = { id: `${parent.id}__any`, title: 'in any state', lines: parent.lines };
  return [
    ...parent.children.flatMap((box) =>
      box.children.length > 0
        ? [`state "${box.title}" as ${box.id} {`, ...indented(inside(box, arrows)), '}']
        : leaf(box),
    ),
    ...(parent.lines.length > 0 ? leaf(ownLines) : []),
    ...(parent.initial ? [`[*] --> ${parent.initial.id}`] : []),
    ...arrows
      .filter(({ from }) => from.parent === parent)
      .flatMap(({ from, to, labels }) =>
        labels.map((label) => `${from.id} --> ${to.id} : ${label.replaceAll(':', '#58;')}`),
      ),
    ...parent.children.filter(({ kind }) => kind === 'final').map(({ id }) => `${id} --> [*]`),
  ];
}

const leaf = ({ id, title, lines }: Pick<Box, 'id' | 'title' | 'lines'>): string[] => [
  `state "${title}" as ${id}`,
  ...lines.map((line) => `${id} : ${line}`),
];

const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

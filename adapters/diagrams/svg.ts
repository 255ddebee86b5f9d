import type { Viz } from '@viz-js/viz';
import { escapedHtml } from '../text/html.ts';
import type { Arrow, Box, Chart } from './chart.ts';

const FILLS = { working: '#e8f0fe', passing: '#ffffff', final: '#dff3e3', hub: '#fdeccf' } as const;
const POINTS_PER_INCH = 72;
const STEPS_PER_ROW = 6;

interface Picture {
  width: number;
  height: number;
  content: string;
}

export async function svgOf(chart: Chart): Promise<string> {
  // Graphviz is over a megabyte of WebAssembly, which nothing else needs.
  const { instance } = await import('@viz-js/viz');
  const { width, height, content } = pictureOf(chart.root, chart, await instance());
  const size = `width="${width}pt" height="${height}pt" viewBox="0 0 ${width} ${height}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size}>\n<title>${chart.root.title}</title>\n${content}</svg>\n`;
}

/** Each compound state is laid out alone and then placed as one box, which keeps the main path in a straight line. */
function pictureOf(parent: Box, chart: Chart, viz: Viz): Picture {
  const nested = new Map(
    parent.children.filter(({ children }) => children.length > 0).map((box) => [box.id, pictureOf(box, chart, viz)]),
  );
  const svg = viz.renderString(dotOf(parent, chart, nested), { format: 'svg' });
  const [, width, height, content = ''] = /<svg width="(\d+)pt" height="(\d+)pt"[^>]*>\n(.*)<\/svg>/s.exec(svg) ?? [];
  return {
    width: Number(width),
    height: Number(height),
    content: content
      .replace(/<!--.*?-->\n|<title>.*?<\/title>\n/gs, '')
      .replace(/<g id="(\w+)" class="node">\n<polygon [^>]*points="([^"]+)"\/>\n/g, (frame, id, points: string) => {
        const [x, y] = points.split(' ')[1]?.split(',') ?? [];
        return nested.has(id)
          ? `${frame}<g transform="translate(${x} ${y})">\n${nested.get(id)?.content}</g>\n`
          : frame;
      })
      .replace(/<g id="\w+"/g, '<g'),
  };
}

function dotOf(parent: Box, { arrows, steps }: Chart, nested: Map<string, Picture>): string {
  const layout = parent.parent
    ? `rankdir=LR ranksep=0.12 nodesep=0.15 pad=0.1 bgcolor=transparent labeljust=l label=<${textOf(parent)}>`
    : `ranksep=0.15 nodesep=0.4 pad=0.2 label=<${heading(parent, steps)}>`;
  const nodeOf = (box: Box): string => {
    const picture = nested.get(box.id);
    return picture
      ? `${box.id} [id=${box.id} label="" style=filled fillcolor="#f6f8fa" width=${picture.width / POINTS_PER_INCH} height=${picture.height / POINTS_PER_INCH}]`
      : `${box.id} [fillcolor="${FILLS[box.kind]}" peripheries=${box.kind === 'final' ? 2 : 1} label=<${textOf(box)}>]`;
  };
  return [
    'digraph {',
    `graph [fontname=Helvetica labelloc=t ${layout}]`,
    'node [fontname=Helvetica shape=box style="rounded,filled" color="#57606a" margin="0.12,0.05" height=0.3]',
    'edge [fontname=Helvetica fontsize=10 color="#57606a" arrowsize=0.7]',
    'start [shape=point width=0.1]',
    ...parent.children.map(nodeOf),
    `start -> ${parent.initial?.id} [weight=20]`,
    ...arrows.filter(({ from }) => from.parent === parent).map(edgeOf),
    '}',
  ].join('\n');
}

function heading({ title, lines }: Box, steps: string[]): string {
  const cells = steps.map((step) => `<td bgcolor="${FILLS.working}"><b>${step}</b></td>`);
  const rows = cells.flatMap((_, index) =>
    index % STEPS_PER_ROW === 0 ? `<tr>${cells.slice(index, index + STEPS_PER_ROW).join('')}</tr>` : [],
  );
  const wide = (text: string, size: number): string =>
    `<tr><td colspan="${STEPS_PER_ROW}"><font point-size="${size}">${text}</font></td></tr>`;
  const anywhere = lines.map((line) => wide(`In any state: ${escapedHtml(line)}`, 11));
  return `<table border="0" cellpadding="6">${[wide(`<b>${title}</b>`, 22), ...rows, ...anywhere].join('')}</table>`;
}

function textOf(box: Box): string {
  const size = box.isStep ? 18 : box.parent?.parent ? 11 : 14;
  const align = box.children.length > 0 ? 'left' : 'center';
  const title = `<tr><td align="${align}"><font point-size="${size}"><b>${box.title}</b></font></td></tr>`;
  const lines = box.lines.map((line) => {
    const color = line.includes('→') ? '#8a4b00' : '#424a53';
    return `<tr><td align="left"><font point-size="10" color="${color}">${escapedHtml(line)}</font></td></tr>`;
  });
  return `<table border="0" cellspacing="0" cellpadding="1">${title}${lines.join('')}</table>`;
}

function edgeOf({ from, to, labels }: Arrow): string {
  const siblings = from.parent?.children ?? [];
  const isMainPath = !from.parent?.parent && siblings[siblings.indexOf(from) + 1] === to;
  const attributes = [
    `label="${labels.map((label) => `  ${label}  \\l`).join('')}"`,
    labels.every((label) => /\balways\b/.test(label)) && 'style=dashed',
    isMainPath && to.children.length > 0 && 'weight=20',
    isMainPath && to.isStep && 'penwidth=2.2 color="#0b57d0"',
  ];
  return `${from.id} -> ${to.id} [${attributes.filter(Boolean).join(' ')}]`;
}

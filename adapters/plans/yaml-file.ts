import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml';
import type { PlanProblem } from '../../machines/commander/plan-checks.ts';
import { CampaignError, type ErrorCode } from '../../machines/errors.ts';
import { readTextFile } from '../text/read-text-file.ts';
import { excessOfNodes, excessOfText } from './plan-size.ts';
import { syntaxFault } from './syntax-faults.ts';

export interface FileKind {
  name: string;
  code: ErrorCode;
  mostBytes: number;
  whenEmpty: string;
  /** In place of the plan's limit that it passed. */
  whenExcessive?: string;
}

export interface YamlFile {
  content: unknown;
  /** The file and line of a problem, to put in front of it. */
  locate(problem: PlanProblem): string;
}

/** A YAML or JSON file that a person wrote. */
export function readYamlFile(path: string, kind: FileKind): YamlFile {
  const refusal = (place: string, cause: string): CampaignError => new CampaignError(kind.code, `${place}: ${cause}`);
  function refuseExcess(excess: string | undefined): void {
    if (excess) throw refusal(path, kind.whenExcessive ?? excess);
  }
  const lineCounter = new LineCounter();
  const text = readTextFile(path, kind.name, kind.mostBytes);
  refuseExcess(excessOfText(text));
  // The parser's own search for repeated keys takes quadratic time.
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, uniqueKeys: false });
  refuseExcess(excessOfNodes(document.contents));
  const at = (offset: number): string => `${path}:${lineCounter.linePos(offset).line}`;
  const fault = syntaxFault(document, text);
  if (fault) throw refusal(at(fault.offset), fault.message);
  if (!document.contents) throw refusal(at(0), kind.whenEmpty);
  try {
    const content: unknown = document.toJS({ maxAliasCount: -1 });
    return { content, locate: (problem) => `${at(offsetOf(document, problem.path))}: ` };
  } catch (cause) {
    throw refusal(path, `${(cause as Error).message}. A glob that starts with * needs quotes.`);
  }
}

/** Where the key is, or else the nearest thing around it. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1));
}

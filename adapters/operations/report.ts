import { dossierOf } from '../report/dossier.ts';
import { markdownOf } from '../report/markdown.ts';
import { pageOf } from '../report/page/page.ts';
import type { CampaignLocator } from '../store/state-home.ts';
import { readEvents, readStatus } from './status.ts';

export interface Report {
  /** The campaign's state folder. */
  state: string;
  /** For a pull request: at most 60,000 bytes. */
  markdown: string;
  /** One page that needs no other file and no network. */
  html: string;
}

/** The report of a live, waiting, ended or crashed campaign. It changes nothing. */
export function createReport(locator: CampaignLocator = {}): Report {
  const overview = readStatus(locator);
  const { state } = overview;
  const dossier = dossierOf(overview, readEvents({ state }));
  return { state, markdown: markdownOf(dossier), html: pageOf(dossier) };
}

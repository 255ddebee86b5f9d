import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { asObject, asText } from '../../../text/json.ts';
import { type Grant, matching } from '../parts/grant.ts';
import { readSettings } from '../parts/settings-file.ts';

const TOKEN_SERVERS = ['https://oauth2.googleapis.com', 'https://www.googleapis.com'];

/** The application default credentials, and none of gcloud's own accounts. */
export function googleGrant(env: NodeJS.ProcessEnv, home: string): Grant {
  const usual = join(env.CLOUDSDK_CONFIG || join(home, '.config/gcloud'), 'application_default_credentials.json');
  const path = resolve(env.GOOGLE_APPLICATION_CREDENTIALS || usual);
  const credentials = readSettings(path, 'JSON', JSON.parse);
  const { token_uri, token_url, service_account_impersonation_url, credential_source } = credentials;
  return {
    variables: {
      ...matching(env, /^(GCLOUD_PROJECT|GOOGLE_CLOUD_(QUOTA_)?PROJECT)$/),
      ...(existsSync(path) && { GOOGLE_APPLICATION_CREDENTIALS: path }),
    },
    readable: [asText(asObject(credential_source).file)],
    urls: [...TOKEN_SERVERS, ...[token_uri, token_url, service_account_impersonation_url].map(asText)],
  };
}

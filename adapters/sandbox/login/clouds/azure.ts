import { type Grant, matching } from '../parts/grant.ts';

const IDENTITY = /^AZURE_(TENANT_ID|AUTHORITY_HOST|FEDERATED_TOKEN_FILE|CLIENT_(ID|SECRET|CERTIFICATE_\w+))$/;

/** A service principal or a workload identity. The `az` program's logins are for every subscription, and stay out. */
export const azureGrant = (env: NodeJS.ProcessEnv): Grant => ({
  variables: matching(env, IDENTITY),
  urls: [env.AZURE_AUTHORITY_HOST || 'https://login.microsoftonline.com'],
});

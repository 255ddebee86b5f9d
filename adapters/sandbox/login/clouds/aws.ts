import { findProgram } from '../../../processes/find-program.ts';
import { THROWAWAY_ROOT } from '../../parts/provision.ts';
import type { Helper } from '../keeping/keeping.ts';
import { type Grant, LOAN_FOLDER, matching, named, shellHelper } from '../parts/grant.ts';
import { type Profile, profileText, readProfiles } from './aws-profiles.ts';

const CONFIG_PATH = `${THROWAWAY_ROOT}/aws/config`;
const HELPER = 'credential_process';
/** Credentials that state an earlier expiry are fetched by that. */
const LIFE_MS = 3_600_000;
const PLACE = /^AWS_((DEFAULT_)?REGION|ENDPOINT_URL(_BEDROCK\w*|_STS)?|CA_BUNDLE|USE_(FIPS|DUALSTACK)_ENDPOINT)$/;
const KEYS = /^AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN)$/;
const WEB_IDENTITY = /^AWS_(WEB_IDENTITY_TOKEN_FILE|ROLE_ARN|ROLE_SESSION_NAME)$/;

/** The one identity in use, in the order of the AWS libraries. */
export function awsGrant(env: NodeJS.ProcessEnv, home: string, chosen = env.AWS_PROFILE): Grant {
  const name = chosen || 'default';
  const profiles = readProfiles(env, home);
  const profile = profiles.get(name) ?? {};
  const region = env.AWS_REGION || env.AWS_DEFAULT_REGION || profile.region || 'us-east-1';
  const place = Object.fromEntries(
    Object.entries(profile).filter(([key]) => /^(region|ca_bundle|endpoint_url)$/.test(key)),
  );
  const endpoints = [...Object.values(matching(env, /^AWS_ENDPOINT_URL(_BEDROCK\w*|_STS)?$/)), profile.endpoint_url];

  function grant(config: string, more: Grant = {}): Grant {
    return {
      ...more,
      variables: {
        ...matching(env, PLACE),
        // A job's network has no way there.
        AWS_EC2_METADATA_DISABLED: 'true',
        ...(chosen && { AWS_PROFILE: chosen }),
        ...more.variables,
      },
      fileVariables: { AWS_CONFIG_FILE: CONFIG_PATH },
      files: { [CONFIG_PATH]: config },
      readable: [profile.ca_bundle ?? '', ...(more.readable ?? [])],
      urls: [...endpoints, ...(more.urls ?? [])],
    };
  }

  const bare = profileText(name, place);
  if (env.AWS_BEARER_TOKEN_BEDROCK) return grant(bare, { variables: named(env, 'AWS_BEARER_TOKEN_BEDROCK') });
  if (env.AWS_ACCESS_KEY_ID && !chosen) return grant(bare, { variables: matching(env, KEYS) });
  const helper = helperOf(profile, chosen, env, home);
  if (helper)
    return grant(profileText(name, { ...place, [HELPER]: `cat ${LOAN_FOLDER}/${HELPER}` }), { helpers: [helper] });

  const chain = chainOf(name, profiles);
  const hasLogin = profile.aws_access_key_id || profile.role_arn;
  return grant([...chain].map((entry) => profileText(...entry)).join(''), {
    variables: hasLogin ? {} : { ...matching(env, KEYS), ...matching(env, WEB_IDENTITY) },
    readable: [...chain.values()].flatMap((link) => link.web_identity_token_file ?? []),
    urls: profile.role_arn || env.AWS_ROLE_ARN ? [`https://sts.${region}.amazonaws.com`] : [],
  });
}

/** What stands behind single sign-on or a role opens more than this profile, so only the result goes in. */
function helperOf(
  profile: Profile,
  chosen: string | undefined,
  env: NodeJS.ProcessEnv,
  cwd: string,
): Helper | undefined {
  if (!profile.role_arn && profile.aws_access_key_id) return undefined;
  if (!profile.role_arn && profile[HELPER]) return shellHelper(HELPER, profile[HELPER], cwd, LIFE_MS);
  const aws = findProgram('aws', env.PATH);
  const args = ['configure', 'export-credentials', '--format', 'process', ...(chosen ? ['--profile', chosen] : [])];
  return aws ? { name: HELPER, argv: [aws, ...args], cwd, lifeMs: LIFE_MS } : undefined;
}

/** A profile, and those that it takes its role from. */
function chainOf(first: string, profiles: Map<string, Profile>): Map<string, Profile> {
  const chain = new Map<string, Profile>();
  for (let name: string | undefined = first; name && !chain.has(name); name = chain.get(name)?.source_profile)
    chain.set(name, profiles.get(name) ?? {});
  return chain;
}

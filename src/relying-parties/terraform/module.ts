// The Terraform module of a trust directory. It always has every variable and output, so that its callers stay valid.
import { Block, createBlocks, getVaultPathVariable } from './blocks';
import { toTerraformValue } from './syntax';
import { throwValidationError } from '../../common/errors';
import { OidcProvider, selectValues, TrustDocumentType, TrustDocumentValues } from '../documents';
import { mapGroups, mergeOidcProviders, sortDistinct } from '../trust-index';
import { throwPlaceholderError, TrustRecord } from '../trust-record';
import { VAULT_AUTH_METHODS } from '../vault';

/** From the versions that the tests run. */
const PROVIDER_VERSIONS: Readonly<Record<string, string>> = { aws: '>= 6.0', azuread: '>= 3.0', azurerm: '>= 4.74', google: '>= 7.0', vault: '>= 5.0' };

interface DocumentBlock extends Block {
  /** The document that it installs. */
  readonly file: string;
}

/** @throws ValidationError */
export function createTerraformModule(records: readonly TrustRecord[]): object {
  const unresolved = records.find(({ isIncomplete }) => isIncomplete);
  if (unresolved) throwPlaceholderError(`for ${unresolved.path}, the Terraform module`);
  const blocks = records.flatMap(({ documents, role }) => documents.flatMap((document) => {
    return createBlocks(document, role).map((block): DocumentBlock => ({ ...block, file: document.file }));
  }));
  const providers = mapGroups(blocks.map(({ type }) => type.split('_')[0]), (name) => name, ([name]) => {
    return { source: `hashicorp/${name}`, version: PROVIDER_VERSIONS[name] };
  });
  return {
    terraform: blocks.length > 0 ? { required_providers: providers } : undefined,
    variable: Object.fromEntries(VAULT_AUTH_METHODS.map((method) => [getVaultPathVariable(method), {
      description: `Where Vault's ${method} auth method is mounted, for the identities that have no authPath.`, type: 'string', default: method,
    }])),
    ...mapGroups(blocks, ({ mode }) => mode, (blocksOfMode) => mapGroups(blocksOfMode, ({ type }) => type, (blocksOfType) => {
      return mapGroups(blocksOfType, ({ label }) => label, mergeBlocks);
    })),
    output: createOutputs(records),
  };
}

/** Two identities may need the same remote object, but must agree on its attributes. */
function mergeBlocks([first, ...others]: readonly DocumentBlock[]): unknown {
  const conflicting = others.find(({ attributes }) => JSON.stringify(attributes) !== JSON.stringify(first.attributes));
  if (conflicting) {
    throwValidationError(
      `${first.file} and ${conflicting.file} need different attributes in one ${first.type}`,
      `attach one identity to all the workloads that share it${first.type.startsWith('vault_') ? ', or give the identity of each cluster its own authPath' : ''}`,
    );
  }
  return toTerraformValue(first.attributes);
}

function createOutputs(records: readonly TrustRecord[]): object {
  const mapValues = <Type extends TrustDocumentType>(
    types: readonly Type[], getKey: (record: TrustRecord) => string, transform: (values: TrustDocumentValues[Type][]) => unknown,
  ): object => {
    const entries = records.flatMap((record) => types.flatMap((type) => selectValues(record.documents, type)).map((value) => ({ record, value })));
    return mapGroups(entries, ({ record }) => getKey(record), (group) => transform(group.map(({ value }) => value)));
  };
  const oidcProviders = mergeOidcProviders(records);
  const mapAudiences = (relyingParty: OidcProvider['relyingParty']): object => {
    const providers = oidcProviders.filter((provider) => provider.relyingParty === relyingParty);
    return Object.fromEntries(providers.map(({ name, audiences }) => [name, audiences]));
  };
  const createOutput = (description: string, value: object): object => ({ description, value: toTerraformValue(value) });
  return {
    aws_trust_policies: createOutput(
      'The assume_role_policy of each IAM role, by role ARN.',
      mapValues(['aws-trust-policy', 'eks-trust-policy'], ({ role }) => role.name, ([policy]) => JSON.stringify(policy)),
    ),
    aws_client_ids: createOutput('The client_id_list of each IAM OIDC provider, by provider ARN.', mapAudiences('aws')),
    google_members: createOutput(
      'The IAM members of each Google identity, by identity.',
      mapValues(['gcp-binding', 'gke-binding'], ({ path }) => path, (bindings) => sortDistinct(bindings.flatMap(({ members }) => members))),
    ),
    google_allowed_audiences: createOutput('The allowed_audiences of each workload identity provider, by its full name.', mapAudiences('google')),
    service_subjects: createOutput(
      'The token subjects that each of your own services must accept, by audience.',
      mapValues(['oidc-receiver', 'token-review-receiver'], ({ role }) => role.name, (checks) => sortDistinct(checks.flatMap(({ subjects }) => subjects))),
    ),
  };
}

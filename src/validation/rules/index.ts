import { apiTokenMissing } from './api-token-missing';
import { defaultAccount } from './default-account';
import { fileUnreadable } from './file-unreadable';
import { identityNotApplied } from './identity-not-applied';
import { identityOverridden } from './identity-overridden';
import { keyMissing } from './key-missing';
import { modeInvalid } from './mode-invalid';
import { mountConflict } from './mount-conflict';
import { pathConflict } from './path-conflict';
import { pathInvalid } from './path-invalid';
import { platformMismatch } from './platform-mismatch';
import { serviceAccountMissing } from './service-account-missing';
import { serviceAccountUnused } from './service-account-unused';
import { sourceUnsupported } from './source-unsupported';
import { staleSubpath } from './stale-subpath';
import { staticCredential } from './static-credential';
import { staticToken } from './static-token';
import { tokenAudienceMismatch } from './token-audience-mismatch';
import { tokenAudienceMissing } from './token-audience-missing';
import { tokenAutomounted } from './token-automounted';
import { tokenExpiresInShutdown } from './token-expires-in-shutdown';
import { tokenExtendedLifetime } from './token-extended-lifetime';
import { tokenFileMissing } from './token-file-missing';
import { tokenLifetime } from './token-lifetime';
import { tokenSubpath } from './token-subpath';
import { unknownField } from './unknown-field';
import { Rule } from '../rule';

export const RULES: readonly Rule[] = [
  tokenSubpath,
  staleSubpath,
  tokenExtendedLifetime,
  tokenAutomounted,
  tokenLifetime,
  tokenExpiresInShutdown,
  tokenAudienceMissing,
  tokenAudienceMismatch,
  tokenFileMissing,
  fileUnreadable,
  modeInvalid,
  pathConflict,
  pathInvalid,
  mountConflict,
  unknownField,
  staticToken,
  platformMismatch,
  sourceUnsupported,
  defaultAccount,
  identityNotApplied,
  identityOverridden,
  serviceAccountMissing,
  serviceAccountUnused,
  apiTokenMissing,
  keyMissing,
  staticCredential,
];

import { disableAutomount, shortenApiToken } from './api-token';
import { attachIdentities } from './attach';
import { Attachment, resolveAttachments, ResolvedAttachment } from './attachment';
import { addFsGroupIfSafe } from './fs-group';
import { cloneWorkloads, MutableWorkload } from './mutable-workload';
import { findOverriddenIdentities } from './overridden-identity';
import { secureExistingWorkload, secureNewWorkload } from './secure';
import { assertNoProblems } from '../common/errors';
import { JsonObject } from '../common/values';
import { ClusterSettings, detectPlatform } from '../kubernetes/cluster';
import { ObjectLookup, EMPTY_LOOKUP } from '../kubernetes/referenced-objects';
import { Workload } from '../kubernetes/workload';

/** The changes to make to each pod template of one object. Constructs and blueprints both compile to this. */
export interface Edit {
  readonly attachments: readonly Attachment[];
  /**
   * Apply Pod Security `restricted` to a `new` workload, which gets default IDs, or to an `existing` one, which keeps
   * its own. Without `replaceAutomount`, it also turns automounting off.
   */
  readonly secure?: 'new' | 'existing';
  /** Make admission mount a one-hour API token wherever it would have mounted its own. */
  readonly replaceAutomount?: boolean;
  /** Whether the user chose a `new` workload's `fsGroupChangePolicy`. cdk8s-plus emits `Always` by default, so the manifest cannot tell. */
  readonly keepFsGroupChangePolicy?: boolean;
}

/**
 * A copy of `object` with the edit applied to every pod template. It shares unchanged values with the original. It is idempotent.
 *
 * @throws ValidationError if the edit cannot be applied. The rules validate the result.
 */
export function editWorkload(object: JsonObject, edit: Edit, cluster: ClusterSettings = {}, lookup: ObjectLookup = EMPTY_LOOKUP): JsonObject {
  const { edited, templates } = applyEdit(object, edit, cluster);
  assertNoProblems(templates.flatMap(({ workload, attachments }) => findOverriddenIdentities(workload, attachments, lookup)));
  return edited;
}

/** One pod template after an edit. */
export interface EditedTemplate {
  readonly workload: Workload;
  readonly attachments: readonly ResolvedAttachment[];
}

/** The part of `editWorkload` that does not depend on other objects. */
export function applyEdit(object: JsonObject, edit: Edit, cluster: ClusterSettings): { edited: JsonObject; templates: EditedTemplate[] } {
  const { object: edited, workloads } = cloneWorkloads(object);
  const templates = resolveAttachments(workloads, edit.attachments).map((attachments, index) => {
    editTemplate(workloads[index], edit, attachments, cluster);
    return { workload: workloads[index].workload, attachments };
  });
  return { edited, templates };
}

function editTemplate(workload: MutableWorkload, edit: Edit, attachments: readonly ResolvedAttachment[], cluster: ClusterSettings): void {
  const platform = detectPlatform(workload.workload, cluster);
  if (edit.secure === 'new') secureNewWorkload(workload, platform, cluster, edit.keepFsGroupChangePolicy ?? false);
  if (edit.secure === 'existing' && !edit.replaceAutomount) disableAutomount(workload);
  if (edit.secure === 'existing') secureExistingWorkload(workload, platform, cluster);
  if (edit.secure !== 'new' && platform === 'kubernetes' && attachments.length > 0) {
    addFsGroupIfSafe(workload, new Set(attachments.map(({ identity }) => identity.volumeName)));
  }
  attachIdentities(workload, attachments, platform);
  if (edit.replaceAutomount) shortenApiToken(workload, cluster);
}

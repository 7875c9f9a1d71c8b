import { createWorkloadIdentity } from '../../src/kubernetes/identity';
import { findWorkloads } from '../../src/kubernetes/workload';
import { Edit, editWorkload } from '../../src/mutation/edit';
import { createDeployment } from '../support';

export const IDENTITY = createWorkloadIdentity('store', { audience: 'store', tokenEnv: 'TOKEN_FILE' });

export const ATTACH: Edit = { attachments: [{ identity: IDENTITY, containers: ['app'] }] };
export const REPLACE_AUTOMOUNT: Edit = { attachments: [], replaceAutomount: true };
export const SECURE: Edit = { attachments: [], secure: 'existing', replaceAutomount: true };

export const listSpecs = (object: object) => findWorkloads(object).map(({ spec }) => spec);

/** The pod spec of a Deployment with `spec`, after the edit. */
export const editSpec = (spec: object, edit: Edit, cluster = {}) => listSpecs(editWorkload(createDeployment(spec), edit, cluster))[0];

export const listVolumeNames = (spec: any) => spec.volumes?.map(({ name }: any) => name) ?? [];

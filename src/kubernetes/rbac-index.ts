import { describeObject, getObjectName } from './workload';
import { JsonObject, readObject, readObjectArray, readString } from '../common/values';

/** A binding that gives a ServiceAccount permissions in the API. */
export interface RbacGrant {
  /** Such as `RoleBinding/shop/reader`. */
  readonly binding: string;
  /** What the permissions depend on that is not in the input. */
  readonly uncertaintyReason?: string;
}

interface Binding {
  readonly description: string;
  readonly roleKey: string;
}

const ANY_NAMESPACE = '*';
const BUILT_IN_ROLE = /^ClusterRole\/\/(cluster-admin|admin|edit|view|system:(?!openshift:scc:).*)$/;
/** Admission checks `use` on a pod's behalf, so that verb needs no token. */
const ADMISSION_RESOURCES = ['podsecuritypolicies', 'securitycontextconstraints'];

/** The API permissions that the Roles and bindings of the input give to ServiceAccounts. */
export class RbacIndex {
  private readonly bindingsBySubject = new Map<string, Binding[]>();
  private readonly grantsAccessByRole = new Map<string, boolean>();
  private readonly grantsBySubject = new Map<string, RbacGrant | undefined>();

  add(object: JsonObject): void {
    if (this.grantsBySubject.size > 0) this.grantsBySubject.clear();
    const namespace = readString(object.metadata?.namespace) ?? 'default';
    if (object.kind === 'Role' || object.kind === 'ClusterRole') {
      this.grantsAccessByRole.set(getRoleKey(object.kind, namespace, getObjectName(object)), grantsApiAccess(object));
      return;
    }
    const roleRef = readObject(object.roleRef);
    const binding = { description: describeObject(object), roleKey: getRoleKey(readString(roleRef.kind), namespace, readString(roleRef.name)) };
    for (const subject of readObjectArray(object.subjects)) {
      if (subject.kind !== 'ServiceAccount') continue;
      for (const scope of [readString(subject.namespace) ?? namespace, ANY_NAMESPACE]) {
        this.bindingsBySubject.getOrInsert(`${scope}/${readString(subject.name)}`, []).push(binding);
      }
    }
  }

  /** A binding of the ServiceAccount that grants API access; a certain one if there is any. */
  findGrant(namespace: string | undefined, name: string): RbacGrant | undefined {
    if (this.bindingsBySubject.size === 0) return undefined;
    // A chart writes its release's namespace in a subject, even if its objects declare none.
    const subject = `${namespace ?? (name === 'default' ? 'default' : ANY_NAMESPACE)}/${name}`;
    return this.grantsBySubject.getOrInsertComputed(subject, () => this.selectGrant(this.bindingsBySubject.get(subject) ?? []));
  }

  private selectGrant(bindings: readonly Binding[]): RbacGrant | undefined {
    const certain = bindings.find(({ roleKey }) => this.grantsAccessByRole.get(roleKey) ?? BUILT_IN_ROLE.test(roleKey));
    if (certain) return { binding: certain.description };
    const unknown = bindings.find(({ roleKey }) => !this.grantsAccessByRole.has(roleKey) && !/scc|psp/.test(roleKey));
    return unknown && { binding: unknown.description, uncertaintyReason: 'the role of that binding is not in the input' };
  }
}

function getRoleKey(kind: string | undefined, namespace: string, name: string | undefined): string {
  return `${kind}/${kind === 'Role' ? namespace : ''}/${name}`;
}

function grantsApiAccess({ rules, aggregationRule }: JsonObject): boolean {
  const hasOtherThan = (list: unknown, excluded: readonly string[]): boolean => Array.isArray(list) && list.some((item) => !excluded.includes(item));
  return Boolean(aggregationRule) || readObjectArray(rules).some(({ verbs, resources, nonResourceURLs }) => {
    return hasOtherThan(verbs, ['use']) && (hasOtherThan(resources, ADMISSION_RESOURCES) || hasOtherThan(nonResourceURLs, []));
  });
}

// Methods are wrapped on prototypes, not on instances: the jsii kernel, which runs this library for other languages,
// skips a method that was replaced on the instance.

/** A registered symbol, so that two copies of the package wrap a method once. */
const ORIGINAL = Symbol.for('cdk8s-workload-identity.original');

type Method = ((this: any, ...args: any[]) => unknown) & { [ORIGINAL]?: Method };

/** The objects in a prototype chain that define a method, from the most derived to the base. */
export function listDefiners(start: object, name: string): Record<string, Method>[] {
  const definers = [];
  for (let current = start; current; current = Object.getPrototypeOf(current)) {
    if (Object.hasOwn(current, name)) definers.push(current as Record<string, Method>);
  }
  return definers;
}

/** Replaces `definer[name]` with what `createWrapper` makes of it, unless that has been done. */
export function wrapMethod(definer: Record<string, Method>, name: string, createWrapper: (original: Method) => Method): void {
  const original = definer[name];
  if (!original[ORIGINAL]) definer[name] = Object.assign(createWrapper(original), { [ORIGINAL]: original });
}

export function unwrapMethod(method: Method): Method {
  return method[ORIGINAL] ?? method;
}

// Writes docs/api.md from the jsii assembly. Unlike jsii-docgen's 500 KB, it lists each member once, where it is declared.
import { readFileSync, writeFileSync } from 'node:fs';
import * as spec from '@jsii/spec';

const assembly: spec.Assembly = JSON.parse(readFileSync('.jsii', 'utf8'));

const getShortName = (fqn: string): string => fqn.split('.').pop()!;

function formatType(type: spec.TypeReference): string {
  if (spec.isNamedTypeReference(type)) return getShortName(type.fqn);
  if (spec.isPrimitiveTypeReference(type)) return type.primitive === spec.PrimitiveType.Json ? 'object' : type.primitive;
  if (spec.isUnionTypeReference(type)) return type.union.types.map(formatType).join(' | ');
  if (!spec.isCollectionTypeReference(type)) throw new Error('the public API has no interformatSection types');
  const element = formatType(type.collection.elementtype);
  return type.collection.kind === spec.CollectionKind.Array ? `${element}[]` : `Record<string, ${element}>`;
}

function formatDocs(docs?: spec.Docs): string {
  return [docs?.summary, docs?.remarks].filter(Boolean).join(' ').replace(/\s+/g, ' ');
}

function formatParameters({ parameters: list = [] }: spec.Callable): string {
  return list.map(({ name, type, optional, variadic }) => variadic ? `...${name}: ${formatType(type)}[]` : `${name}${optional ? '?' : ''}: ${formatType(type)}`).join(', ');
}

function listMembers(type: spec.Type): [signature: string, docs?: spec.Docs][] {
  if (spec.isEnumType(type)) return type.members.map(({ name, docs }) => [name, docs]);
  const { properties = [], methods = [], initializer } = type as spec.ClassType;
  const prefix = (member: spec.Property | spec.Method): string => `${member.static ? 'static ' : ''}${member.name}`;
  return [
    ...initializer && !initializer.protected ? [[`new ${type.name}(${formatParameters(initializer)})`] as [string]] : [],
    ...properties.map((property): [string, spec.Docs?] => [`${prefix(property)}${property.optional ? '?' : ''}: ${formatType(property.type)}`, property.docs]),
    ...methods.map((method): [string, spec.Docs?] => [`${prefix(method)}(${formatParameters(method)})${method.returns ? `: ${formatType(method.returns.type)}` : ''}`, method.docs]),
  ];
}

function formatSection(type: spec.Type): string {
  const { base, interfaces = [] } = type as spec.ClassType;
  const link = (fqn: string): string => assembly.types![fqn] ? `[${getShortName(fqn)}](#${getShortName(fqn).toLowerCase()})` : `\`${fqn}\``;
  const parents = [...base && base !== 'constructs.Construct' ? [base] : [], ...interfaces].map(link);
  const lines = listMembers(type).map(([signature, docs]) => {
    return `- \`${signature}\` ${formatDocs(docs)}${docs?.default ? ` *Default:* ${docs.default.replace(/^- /, '').replace(/\s+/g, ' ')}` : ''}`.trimEnd();
  });
  return [`### ${type.name}`, `${formatDocs(type.docs)}${parents.length > 0 ? ` Extends ${parents.join(', ')}.` : ''}`, lines.join('\n')].filter(Boolean).join('\n\n');
}

const types = Object.values(assembly.types!);
const groups = [['Classes', spec.TypeKind.Class], ['Props and interfaces', spec.TypeKind.Interface], ['Enums', spec.TypeKind.Enum]];
const page = groups.flatMap(([title, kind]) => [`## ${title}`, ...types.filter((type) => type.kind === kind).map(formatSection)]);
writeFileSync('docs/api.md', `# API reference\n\nGenerated from the source by \`npx projen docgen\`.\n\n${page.join('\n\n')}\n`);

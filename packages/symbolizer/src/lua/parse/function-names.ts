// What to call a function that has no name of its own, from its place in the source. A name must
// not hold ` (`, which starts the place in a frame's name.
import type { CallExpression, Expression, Node, TableCallExpression } from 'luaparse';

/** What a node's place in the source says of a function that it is or holds. */
export interface Visit {
  readonly node: Node;
  /** The variable or field that the node is assigned to. */
  readonly target?: string;
  /** The function that the node is passed to. */
  readonly receiver?: string;
  /** What the node goes to make: `f = wrap(…)`, or `initializer of f`. */
  readonly makes?: string;
  /** What the node's fields are named after, if it is a table with no `target`. */
  readonly table?: string;
  /** The nearest named function around the node. */
  readonly owner?: string;
}

/** Only the nodes that are or hold a function keep their `loc`. */
export const holdsFunction = (node: Node): boolean => node.loc !== undefined;

const MAX_NAME_LENGTH = 100;
const ARGUMENT = '…';
/** What they return is not made of the function that they are given. */
const PROTECTED_CALLS = ['pcall', 'xpcall'];
const TAKES_METATABLE = /(?:^|\.)(?:setmetatable|metatype)$/;

/** A long name keeps its end, which says most. */
function shortened(name: string): string {
  return name.length > MAX_NAME_LENGTH ? `…${name.slice(1 - MAX_NAME_LENGTH)}` : name;
}

function keyText(key: Expression): string {
  if (key.type === 'Identifier') return `[${key.name}]`;
  return key.type === 'NumericLiteral' ? `[${key.raw}]` : '[…]';
}

/** `M.items[kind]:get`, with the arguments of calls left out. */
export function pathText(expression: Expression): string | undefined {
  let text = '';
  for (let node = expression; text.length <= MAX_NAME_LENGTH; node = node.base) {
    if (node.type === 'Identifier') return shortened(node.name + text);
    if (!('base' in node)) break;
    if (node.type === 'MemberExpression') text = node.indexer + node.identifier.name + text;
    else text = (node.type === 'IndexExpression' ? keyText(node.index) : '()') + text;
  }
  return shortened(text).replace(/^[.:]/, '') || undefined;
}

function fieldName({ target, table = target, receiver, owner }: Visit, key: string): string {
  if (table !== undefined) return shortened(table + key);
  const name = key.replace(/^\./, '');
  if (receiver && !TAKES_METATABLE.test(receiver)) return shortened(`${name} for ${receiver}`);
  return shortened(owner ? `${name} in ${owner}` : name);
}

function childNodes(node: Node): Node[] {
  return Object.values(node)
    .flat()
    .filter((value): value is Node => typeof value?.type === 'string');
}

function partsOfCall(call: CallExpression | TableCallExpression, visit: Visit): Visit[] {
  const { target, owner } = visit;
  const values = [call.arguments].flat();
  if (call.base.type === 'FunctionDeclaration') {
    const makes = target && `initializer of ${target}`;
    return [{ node: call.base, makes, owner }, ...values.map((node) => ({ node, owner }))];
  }
  const receiver = pathText(call.base);
  let makes: string | undefined;
  if (receiver && !PROTECTED_CALLS.includes(receiver)) {
    const outer = target ? `${target} = ${ARGUMENT}` : visit.makes;
    makes = outer?.replace(/…(?=\)*$)/, () => `${receiver}(${ARGUMENT})`);
    if (makes && makes.length > MAX_NAME_LENGTH) makes = undefined;
  }
  const isMetatable = receiver !== undefined && TAKES_METATABLE.test(receiver) && values.length > 1;
  const table = target ?? visit.table ?? (isMetatable ? pathText(values[0]) : undefined);
  return [
    { node: call.base, owner },
    ...values.map((node) => ({ node, receiver, makes, table, owner })),
  ];
}

/** The parts of a node that is not a function. */
export function partsOf(visit: Visit): Visit[] {
  const { node, target, receiver, makes, owner } = visit;
  switch (node.type) {
    case 'LocalStatement':
    case 'AssignmentStatement':
      return [
        ...node.variables.map((variable) => ({ node: variable, owner })),
        ...node.init.map((value, at) => {
          const variable = node.variables.at(at);
          return { node: value, target: variable && pathText(variable), owner };
        }),
      ];
    case 'TableConstructorExpression': {
      let position = 0;
      return node.fields.flatMap((field): Visit[] => {
        if (field.type === 'TableValue') position++;
        if (!holdsFunction(field)) return [];
        if (field.type === 'TableValue') {
          const name = target && fieldName(visit, `[${position}]`);
          return [{ node: field.value, target: name, receiver, makes, owner }];
        }
        const key = field.type === 'TableKey' ? keyText(field.key) : `.${field.key.name}`;
        return [
          { node: field.key, owner },
          { node: field.value, target: fieldName(visit, key), owner },
        ];
      });
    }
    case 'CallExpression':
    case 'TableCallExpression':
      return partsOfCall(node, visit);
    case 'LogicalExpression':
      return [node.left, node.right].map((side) => ({ ...visit, node: side }));
    default:
      return childNodes(node).map((child) => ({ node: child, owner }));
  }
}

/** For a function that is neither declared by a name nor assigned to one. */
export function roleOf({ makes, receiver, owner }: Visit): string {
  return (
    makes ?? (receiver ? `callback of ${receiver}` : owner ? `closure in ${owner}` : 'closure')
  );
}

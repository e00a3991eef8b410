import { PairIndex } from '@ljprof/base';
import { type HeapGraph, operandOf, operationOf, ROOT } from '../graph/graph';
import { Kind, Operation, Root, ThreadPlace } from '../stream/records';
import { EMPTY_PATH, type PathTree, type Whereabouts } from './path-tree';
import { FIBERS, placeText, shapeText, shortFile } from './wording';

export const ROOT_NAMES: Readonly<Record<number, string>> = {
  [Root.Registry]: '[registry]',
  [Root.MainThread]: '[main thread]',
  [Root.Finalizers]: '[finalizers]',
  [Root.Ffi]: '[FFI metatypes and callbacks]',
  [Root.BasicMetatable]: '[metatables of basic types]',
  [Root.Names]: '[names in the code]',
};

const FIELDS_IN_PATH = 4;

interface LocatedStep {
  readonly step: number;
  readonly whereabouts: Whereabouts;
}

/** Gives the path of an object that is reached by an edge, from the path of the object that has the edge. */
export class Follower {
  private readonly fieldSteps: number[];
  private readonly shapeSteps: number[] = [];
  private readonly fixedSteps: number[] = [];
  private readonly upvalues = new PairIndex();
  private readonly upvalueSteps: (LocatedStep & { readonly file: number })[] = [];
  private readonly variableSteps = new Map<number, LocatedStep & { readonly frame: number }>();
  /** How many closures each function has. */
  private readonly closures: Int32Array;
  private readonly registry: number;
  private readonly globals: number;
  private readonly unjoined: number;

  /** In Tarantool, a thread that the registry holds is a fiber's. */
  constructor(
    private readonly graph: HeapGraph,
    private readonly tree: PathTree,
    private readonly hasFibers: boolean,
  ) {
    this.fieldSteps = graph.names.map(() => 0);
    this.fixedSteps[Operation.Element] = tree.stepNumber('element', '[*]');
    this.fixedSteps[Operation.Key] = tree.stepNumber('element', '[keys]');
    this.fixedSteps[Operation.Metatable] = tree.stepNumber('link', '[metatable]');
    this.fixedSteps[Operation.Environment] = tree.stepNumber('link', '[environment]');
    this.fixedSteps[Operation.Code] = tree.stepNumber('code', '[code]');
    this.registry = this.rootPath(ROOT_NAMES[Root.Registry]);
    this.globals = tree.extend(EMPTY_PATH, tree.stepNumber('globals', '_G'));
    this.unjoined = tree.stepNumber('frame', placeText(graph, ThreadPlace.Ended, true));
    this.closures = new Int32Array(graph.functions.length);
    for (let node = 0; node < graph.kind.length; node++)
      if (graph.kind[node] === Kind.Function) this.closures[graph.detail[node]]++;
  }

  follow(path: number, node: number, edge: number): number {
    return this.followLabel(path, node, this.graph.target[edge], this.graph.label[edge]);
  }

  /** The same, for an edge that need not be in the graph. */
  followLabel(path: number, node: number, target: number, label: number): number {
    const { graph, tree } = this;
    if (graph.kind[target] !== Kind.Thread) return this.takeStep(path, node, target, label);
    const isFiber = this.hasFibers && path === this.registry;
    const holder = isFiber ? this.rootPath(FIBERS) : this.takeStep(path, node, target, label);
    const { frame, whereabouts } = this.variableStep(graph.detail[target]);
    const isUnjoined = isFiber && graph.detail[target] === ThreadPlace.Ended;
    return tree.extend(holder, isUnjoined ? this.unjoined : frame, whereabouts);
  }

  rootPath(name: string): number {
    return this.tree.extend(EMPTY_PATH, this.tree.stepNumber('root', name));
  }

  private takeStep(path: number, node: number, target: number, label: number): number {
    const { graph, tree } = this;
    const operation = operationOf(label);
    const operand = operandOf(label);
    if (node === ROOT)
      return operand === Root.Globals
        ? this.globals
        : this.rootPath(ROOT_NAMES[operand] ?? '[root]');
    // All C code keeps its tables in the one registry, where only their fields tell them apart.
    const targetShape = graph.shape[target];
    if (path === this.registry && operation === Operation.Element && targetShape !== 0) {
      const step = (this.shapeSteps[targetShape] ??= tree.stepNumber(
        'element',
        `[*]${shapeText(graph, targetShape, FIELDS_IN_PATH)}`,
      ));
      return tree.extend(path, step);
    }
    if (tree.step[path] === this.fixedSteps[Operation.Code]) return path;
    switch (operation) {
      case Operation.Value: {
        // A field that leads to a record of the same shape is a link of a list or a tree.
        if (targetShape !== 0 && targetShape === graph.shape[node]) return path;
        return tree.extend(
          path,
          (this.fieldSteps[operand] ||= tree.stepNumber('field', graph.names[operand])),
        );
      }
      case Operation.Upvalue:
        return this.toUpvalue(
          path,
          graph.kind[node] === Kind.Function ? graph.detail[node] : 0,
          operand,
        );
      case Operation.Local: {
        // A variable stays under its own function, wherever the thread stands.
        const { frame, step, whereabouts } = this.variableStep(operand);
        const holder = tree.lastStep(path).kind === 'frame' ? tree.parent[path] : path;
        const inFunction = tree.extend(holder, frame, whereabouts);
        return step === 0 ? inFunction : tree.extend(inFunction, step, whereabouts);
      }
      default: {
        const step = this.fixedSteps[operation];
        return step === undefined ? path : tree.extend(path, step);
      }
    }
  }

  /** A file's own variable that no global leads to goes under that file, and not under whichever fiber is using it. */
  private toUpvalue(path: number, func: number, position: number): number {
    const { graph, tree } = this;
    const index = this.upvalues.intern(func, position);
    const definition = graph.functions[func];
    const { step, whereabouts, file } = (this.upvalueSteps[index] ??= {
      step: tree.stepNumber('upvalue', `upvalue ${definition?.upvalues[position] || position + 1}`),
      whereabouts: { function: definition, line: definition?.line },
      file: tree.stepNumber('file', shortFile(definition?.file ?? '')),
    });
    const isFilesOwn =
      definition &&
      this.closures[func] === 1 &&
      tree.commonAncestor(path, this.globals) === EMPTY_PATH;
    return tree.extend(isFilesOwn ? tree.extend(EMPTY_PATH, file) : path, step, whereabouts);
  }

  private variableStep(number: number): LocatedStep & { readonly frame: number } {
    const { graph, tree } = this;
    let known = this.variableSteps.get(number);
    if (!known) {
      const variable = graph.variables.get(number);
      known = {
        frame: tree.stepNumber('frame', placeText(graph, number)),
        step: variable?.name ? tree.stepNumber('local', `local ${variable.name}`) : 0,
        whereabouts: { function: variable?.function, line: variable?.line },
      };
      this.variableSteps.set(number, known);
    }
    return known;
  }
}

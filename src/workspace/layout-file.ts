/** Layout files: the tabs and panes that a workspace starts with. */
import * as v from 'valibot';
import {didYouMean} from '../base/nearest.js';
import {fields, type JsonFile, type JsonPath, oneOf} from '../settings/json-file.js';
import type {Direction, Tree} from './split-tree.js';

export interface LayoutPane {
  agent?: string;
  args?: string[];
  /** The command is run by a shell. */
  command?: string;
  cwd?: string;
}

export interface LayoutNode extends LayoutPane {
  size?: number;
  split?: Direction;
  panes?: LayoutNode[];
}

export interface LayoutTab extends LayoutNode {
  name?: string;
  icon?: string;
}

export interface Layout {
  tabs: LayoutTab[];
}

export const MAX_PANES = 1000;
export const MAX_DEPTH = 16;

const word = v.pipe(v.string(), v.excludes('\0', 'text cannot hold a NUL character'));

const nodeFields = {
  agent: v.optional(word),
  args: v.optional(v.array(word)),
  command: v.optional(word),
  cwd: v.optional(word),
  size: v.optional(
    v.pipe(
      v.number(),
      v.minValue(0.001, 'expected a number above 0'),
      v.maxValue(1e6, 'expected at most 1000000'),
    ),
  ),
  split: v.optional(oneOf(['row', 'column'])),
  // Nested panes are checked one level at a time, so that the depth can be limited.
  panes: v.optional(v.pipe(v.array(v.unknown()), v.minLength(1, 'list at least one pane'))),
};

const nodeSchema = fields(nodeFields);
const tabSchema = fields({name: v.optional(word), icon: v.optional(word), ...nodeFields});
const layoutSchema = fields({
  $schema: v.optional(v.string()),
  tabs: v.pipe(v.array(v.unknown()), v.minLength(1, 'list at least one tab')),
});

export function parseLayout(file: JsonFile, agents: readonly string[]): Layout {
  if (file.syntaxError) throw file.syntaxError;
  let paneCount = 0;
  const parseNode = (value: unknown, path: JsonPath, depth: number): LayoutTab => {
    if (depth > MAX_DEPTH) throw file.mistake(path, `splits are nested more than ${MAX_DEPTH} deep`);
    const {panes, ...node} = file.check(depth === 0 ? tabSchema : nodeSchema, value, path);
    const {agent, args, command} = node;
    const refuse = (key: string, message: string): never => {
      throw file.mistake([...path, key], message);
    };
    if (panes) {
      if (agent ?? command ?? args)
        refuse(
          'panes',
          'a split runs nothing itself; move "agent", "args" or "command" into one of its panes',
        );
      return {
        ...node,
        panes: panes.map((pane, index) => parseNode(pane, [...path, 'panes', index], depth + 1)),
      };
    }
    if (++paneCount > MAX_PANES) throw file.mistake(path, `there are more than ${MAX_PANES} panes`);
    if (node.split) refuse('split', '"split" needs "panes"');
    if (agent !== undefined && command !== undefined)
      refuse('command', 'give "agent" or "command", not both');
    if (args && agent === undefined)
      refuse('args', '"args" are for an agent; write a command\'s arguments in "command"');
    if (agent !== undefined && !agents.includes(agent))
      refuse('agent', `unknown agent "${agent}"${didYouMean(agent, agents)}`);
    return node;
  };
  const {tabs} = file.check(layoutSchema, file.value ?? {});
  return {tabs: tabs.map((tab, index) => parseNode(tab, ['tabs', index], 0))};
}

export function layoutPanes(node: LayoutNode): LayoutPane[] {
  return node.panes ? node.panes.flatMap(layoutPanes) : [node];
}

/** `addPane` gets each pane, with the `cwd` of every split around it, outermost first, and returns its id. */
export function toTree(
  node: LayoutNode,
  addPane: (pane: LayoutPane, folders: string[]) => string,
  outer: string[] = [],
): Tree {
  const folders = node.cwd === undefined ? outer : [...outer, node.cwd];
  if (!node.panes) return addPane(node, folders);
  const children = node.panes.map(child => ({size: child.size ?? 1, tree: toTree(child, addPane, folders)}));
  return children.length === 1 && children[0] ? children[0].tree : {direction: node.split ?? 'row', children};
}

export function fromTree(tree: Tree, describe: (pane: string) => LayoutPane): LayoutNode {
  if (typeof tree === 'string') return describe(tree);
  return {
    split: tree.direction,
    panes: tree.children.map(child => ({...fromTree(child.tree, describe), size: child.size})),
  };
}

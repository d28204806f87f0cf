import type { ReferenceKind } from "./facts.ts";
import type { Scope } from "./scope.ts";

/** A named node of a syntax tree, copied out of the parser so that reading it costs no call into WebAssembly. */
export class SyntaxNode {
  firstChild: SyntaxNode | undefined = undefined;
  nextSibling: SyntaxNode | undefined = undefined;
  /** The enclosing scope, set when the traversal visits the node. */
  scope: Scope | undefined = undefined;
  /** The node's reference kind, if the visitor of an enclosing node has set it. */
  role: ReferenceKind | "none" | undefined = undefined;
  /** For a callee in a language with overloads, the number of arguments. */
  argumentCount: number | undefined = undefined;
  /** Whether the node is a name in a position that accepts a function, such as an argument. */
  isFunctionValue = false;

  constructor(
    readonly source: string,
    readonly type: string,
    /** The node's field name in its parent, or "". */
    readonly field: string,
    readonly start: number,
    readonly end: number,
    readonly parent: SyntaxNode | undefined,
  ) {}

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  /** The child nodes, excluding comments, which can appear anywhere. */
  get children(): SyntaxNode[] {
    const children = [];
    for (let child = this.firstChild; child; child = child.nextSibling) {
      if (child.type !== "comment") children.push(child);
    }
    return children;
  }

  getChild(field: string): SyntaxNode | undefined {
    let child = this.firstChild;
    while (child && child.field !== field) child = child.nextSibling;
    return child;
  }

  getChildren(field: string): SyntaxNode[] {
    return this.children.filter((child) => child.field === field);
  }

  getChildOfType(type: string): SyntaxNode | undefined {
    let child = this.firstChild;
    while (child && child.type !== type) child = child.nextSibling;
    return child;
  }

  /** Returns the node's text before `child`, which contains its keywords and modifiers. */
  getTextBefore(child: SyntaxNode | undefined): string {
    return this.source.slice(this.start, child?.start ?? this.end);
  }

  /** Returns the next node in pre-order within `root`. Skips this node's descendants if `shouldDescend` is false. */
  getNextInPreorder(root: SyntaxNode, shouldDescend: boolean = true): SyntaxNode | undefined {
    if (shouldDescend && this.firstChild) return this.firstChild;
    if (this === root) return undefined;
    if (this.nextSibling) return this.nextSibling;
    for (let ancestor = this.parent; ancestor && ancestor !== root; ancestor = ancestor.parent) {
      if (ancestor.nextSibling) return ancestor.nextSibling;
    }
    return undefined;
  }
}

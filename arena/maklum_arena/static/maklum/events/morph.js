// Changes an element in place to match another. A node that stays keeps its focus, selection, scroll position and input.

const TARGET_SELECTOR = "a[href], form[action]";
const getTarget = (element) => element?.getAttribute("href") ?? element?.getAttribute("action");

/** Nodes with different keys are never paired, so a focused control never starts to act on another object. */
function getKey(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const isRow = node.matches("tr, li");
  const target = getTarget(isRow ? node.querySelector(TARGET_SELECTOR) : node);
  const value = node.matches("button, option, [type=radio], [type=checkbox]") ? node.getAttribute("value") : "";
  return [node.nodeName, node.id, target, node.getAttribute("name"), value].join(" ");
}

// From the strictest to the loosest, so that an inserted sibling does not displace a similar one.
const KEY_FUNCTIONS = [
  (node) => `${getKey(node)} ${node.getAttribute?.("class")} ${getTarget(node.querySelector?.(TARGET_SELECTOR))}`,
  (node) => `${getKey(node)} ${node.getAttribute?.("class")}`,
  getKey,
];

/** Maps each child of `source` that has a counterpart in `target` to it. */
function pairChildren(target, source) {
  const pairs = new Map();
  const unpairedNodes = new Set(target.childNodes);
  for (const keyFunction of KEY_FUNCTIONS) {
    const candidates = Map.groupBy(unpairedNodes, keyFunction);
    for (const child of source.childNodes) {
      const counterpart = !pairs.has(child) && candidates.get(keyFunction(child))?.shift();
      if (unpairedNodes.delete(counterpart)) pairs.set(child, counterpart);
    }
  }
  return { pairs, unpairedNodes };
}

function copyAttributes(target, source) {
  const isUserState = (name) => name === "open" && target.matches("details, dialog");
  for (const name of target.getAttributeNames()) {
    if (!source.hasAttribute(name) && !isUserState(name)) target.removeAttribute(name);
  }
  for (const { name, value } of source.attributes) {
    if (target.getAttribute(name) !== value && !isUserState(name)) target.setAttribute(name, value);
  }
}

function morphNode(target, source) {
  if (target.isEqualNode(source)) return;
  if (!(target instanceof Element)) {
    target.nodeValue = source.nodeValue;
    return;
  }
  copyAttributes(target, source);
  if (target.hasAttribute("data-keep-children")) return;
  const { pairs, unpairedNodes } = pairChildren(target, source);
  for (const node of unpairedNodes) node.remove();
  const children = [...source.childNodes].map((child) => {
    if (pairs.has(child)) morphNode(pairs.get(child), child);
    return pairs.get(child) ?? child;
  });
  let cursor = target.firstChild;
  for (const child of children) {
    // Moving a node resets its state, so text nodes, which have the least, make way for elements.
    while (child instanceof Element && child.parentNode === target && cursor instanceof Text) {
      const text = cursor;
      cursor = cursor.nextSibling;
      text.remove();
    }
    if (child === cursor) cursor = cursor.nextSibling;
    else target.insertBefore(child, cursor);
  }
}

/** Consumes `source`. The children of an element with `data-keep-children` belong to a script, and are not changed. */
export function morphElement(target, source) {
  const focusedElement = document.activeElement;
  morphNode(target, source);
  if (focusedElement?.isConnected) focusedElement.focus({ preventScroll: true });
}

// Makes part of the page equal to a newer copy by changing only what differs. Elements that stay
// keep their state: the focus, an open fold, typed text and how far they are scrolled.
function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  const isReadersOwn = (name) => name === "open" && old.matches("details");
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (isReadersOwn(name) || value === old.getAttribute(name)) continue;
    value === null ? old.removeAttribute(name) : old.setAttribute(name, value);
  }
  const unmatched = new Map();
  for (const child of old.childNodes) {
    const key = patchKey(child);
    unmatched.has(key) ? unmatched.get(key).push(child) : unmatched.set(key, [child]);
  }
  const children = [...fresh.childNodes].map((child) => {
    const kept = unmatched.get(patchKey(child))?.shift();
    if (kept) patch(kept, child);
    return kept ?? child;
  });
  for (const gone of [...unmatched.values()].flat()) gone.remove();
  let next = old.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else old.insertBefore(child, next);
  }
}

// What tells a node from its siblings, so that a new row or menu does not take over an old one.
function patchKey(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeName;
  const name = () => {
    if (node.matches("tr")) return node.cells[0]?.textContent;
    if (node.matches("label")) return node.querySelector("[name]")?.name;
    if (node.matches("option")) return node.value;
    return node.getAttribute("name") ?? node.classList[0];
  };
  return `${node.nodeName} ${node.id || name()}`;
}
